"""The ready or geometric codes of one shard of a catalogue."""

import os
import sys
import zlib
from dataclasses import replace
from pathlib import Path

from scipy.spatial.transform import Rotation

from shapecode.collection import Collection
from shapecode.datasets.catalogue import KEPT
from shapecode.embedders.backend import Backend
from shapecode.embedders.untrained import untrained_embedder
from shapecode.io.meshes import read_mesh
from shapecode.shape import MeshShape, Shape
from shapecode.shape.sources import Name, Source
from shapecode.storage.cache import DATABASE
from shapecode.storage.codes import write_codes
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.memory import keep_freed_memory
from shapecode.support.types import Settings


def run(
    catalogue: Path,
    code: str,
    shard: int,
    shards: int,
    device: str,
    cache: Path,
    part: Path,
    settings: Settings,
) -> None:
    """A shape's shard follows from its name, so that it stays in that shard's cache."""
    keep_freed_memory()
    entries = read_rows(catalogue)
    entries = entries.assign(key=[zlib.crc32(os.fsencode(name)) for name in entries.id])
    entries = entries[entries.key % shards == shard]
    sources: dict[Name, Source] = dict(zip(entries.id, entries.path, strict=True))
    if settings["benchmark"]:
        tested = entries[entries.split == "test"].itertuples()
        sources = {one.id: _turned(Path(one.path), one.key) for one in tested}
    embedder = untrained_embedder(
        code, Backend(device=device, cache=cache).with_weights(settings["weights"])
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


if __name__ == "__main__":
    run_as_command(run)
