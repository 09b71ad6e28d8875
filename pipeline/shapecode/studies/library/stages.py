"""Embed a catalogue with no training, in shards, and find its copies."""

import os
import sys
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapecode.collection import Collection
from shapecode.collection.duplicates import Signature
from shapecode.collection.rows import Rows, concatenate_rows
from shapecode.datasets.catalogue import KEPT
from shapecode.embedders.backend import Backend
from shapecode.embedders.transformers.dino import DINO
from shapecode.embedders.untrained import untrained_embedder
from shapecode.io.meshes import read_mesh
from shapecode.shape import MeshShape, Shape
from shapecode.shape.sources import Name, Source
from shapecode.storage.cache import DATABASE
from shapecode.storage.codes import write_codes
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.settings import LibrarySettings
from shapecode.support.errors import ShapecodeError
from shapecode.support.memory import keep_freed_memory


def fetch_weights(cache: Path, done: Path, settings: LibrarySettings) -> None:
    """Make the image model ready in one job, as a cluster's other nodes may have no network."""
    cache.mkdir(parents=True, exist_ok=True)
    try:
        DINO.prepare(Backend(cache=cache).with_weights(settings.weights))
    except ShapecodeError as error:
        hint = "In the workflow, the settings are library.weights and library.codes"
        raise ShapecodeError(f"{error}. {hint}") from None
    done.touch()


def encode_shard(
    catalogue: Path,
    code: str,
    shard: int,
    shards: int,
    cache: Path,
    part: Path,
    benchmark: bool,
    settings: LibrarySettings,
) -> None:
    """The ready or geometric codes of one shard of a catalogue.

    A shape's shard follows from its name, so that it stays in that shard's cache. It is encoded on
    the CPU, as shards are many and short, and would each need a GPU and the model's whole file.
    """
    keep_freed_memory()
    entries = read_rows(catalogue)
    entries = entries.assign(key=[zlib.crc32(os.fsencode(name)) for name in entries.id])
    entries = entries[entries.key % shards == shard]
    sources: dict[Name, Source] = dict(zip(entries.id, entries.path, strict=True))
    if benchmark:
        tested = entries[entries.split == "test"].itertuples()
        sources = {one.id: _turned(Path(one.path), one.key) for one in tested}
    embedder = untrained_embedder(
        code, Backend(device="cpu", cache=cache).with_weights(settings.weights)
    )
    rows = Collection(
        sources,
        embedder,
        keep_clutter=bool((entries.clutter == KEPT).all()),
        refuse=lambda error: print(f"left out: {error}", file=sys.stderr),
        # A database each, as locks cannot be relied on between a cluster's nodes.
        database=cache / f"{code}-{shard}-of-{shards}.{DATABASE}",
    ).rows
    used = entries.set_index("id").loc[rows.names]
    rows = rows._replace(labels=used.label.to_numpy(str), splits=used.split.to_numpy(str))
    write_codes(part, rows.to_store(embedder))


def _turned(path: Path, seed: int) -> Shape:
    mesh = read_mesh(path)
    mesh = replace(mesh, vertices=Rotation.random(rng=seed).apply(mesh.vertices))
    return MeshShape(mesh, mesh, path=path)


def merge_shards(parts: list[Path], code: str, codes: Path) -> None:
    """Join shards' codes, in the order of their names."""
    embedder = untrained_embedder(code)
    rows = concatenate_rows([Rows.from_store(part, embedder) for part in parts])
    write_codes(codes, rows.take(np.argsort(rows.names).tolist()).to_store(embedder))


def find_copies(catalogue: Path, cache: Path, copies: Path) -> None:
    """Which of a user's shapes are one shape in another pose, format or size."""
    entries = read_rows(catalogue)
    sources: dict[Name, Source] = dict(zip(entries.id, entries.path, strict=True))
    # Rasterising reports bad files and clutter.
    signed = Collection(
        sources, Signature(notes_clutter=False), False, lambda _: None, cache / f"copies.{DATABASE}"
    )
    groups = signed.duplicates(any_size=True)
    write_rows(
        copies, [(one.name, group[0].name) for group in groups for one in group], ["id", "group"]
    )
