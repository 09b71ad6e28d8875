"""Rasterise a set with parts or keypoints, and bar from its tests what the encoders have seen."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated import load_shapes
from shapecode.datasets.annotated.shape import AnnotatedShape
from shapecode.embedders.backend import Backend
from shapecode.embedders.lifting import lift_image_features
from shapecode.representations import rasterise_mesh
from shapecode.storage.rasters import RasterStore, write_store
from shapecode.storage.records import read_rows, write_json, write_rows
from shapecode.studies.settings import LibrarySettings
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import cpu_name
from shapecode.support.text import spellings
from shapecode.support.types import Array, Json


def annotate_set(
    encoder_rasters: Path,
    encoder_split: Path,
    catalogue: Path,
    rasters: Path,
    split: Path,
    annotations: Path,
    about: Path,
    dataset: Json,
    teacher: str,
    image_features: bool,
    cache: Path,
    settings: LibrarySettings,
) -> None:
    """Rasterise a set with parts or keypoints, and bar from its tests what the encoders have
    seen."""
    known = RasterStore(encoder_rasters)
    used = read_rows(encoder_split).set_index("id")
    entries = read_rows(catalogue).set_index("id").loc[used.index]
    reused = dataset.get("from_classes", False)  # these are shapes of the set of classes
    if reused:
        dataset = dataset | {"entries": entries.assign(content=used.content)}
    shapes: list[AnnotatedShape] = []
    splatted, image_embeddings = 0, []
    backend = Backend(device="cpu", cache=cache).with_weights(settings.weights)

    def rasterised() -> Iterator[tuple[str, dict[str, Array]]]:
        nonlocal splatted
        for shape in load_shapes(dataset):
            splatted += shape.mesh is None
            shapes.append(replace(shape, mesh=None))
            image_embeddings.append(
                lift_image_features(shape.surface, shape.points, backend)
                if image_features
                else np.empty((1, 0))
            )
            yield shape.id, rasterise_mesh(shape.surface, known.rasters)

    write_store(rasters, rasterised(), known.rasters)
    if not shapes:
        raise ShapecodeError(f"no shapes of {dataset['title']} were found in {dataset['data']}")
    trained = used.index[used.split != "test"]
    folders = {folder for path in entries.path[trained] for folder in Path(path).parts}
    copies = np.isin(RasterStore(rasters).checksums, known.checksums[known.rows_of(trained)])
    seen = copies.any(axis=1) | np.array([shape.model in folders for shape in shapes])
    # A user has too few shapes to spare those. The encoders never saw their parts or keypoints.
    seen &= not reused
    stored = _gathered(shapes, seen, np.stack(image_embeddings))
    stored.save(annotations)
    write_rows(
        split, [(one.id, one.category, one.split) for one in shapes], ["id", "label", "split"]
    )
    tested = stored.splits != "train"
    # Keypoints are tested on pairs, so a category with one shape is not tested at all.
    names, sizes = np.unique(stored.categories, return_counts=True)
    tested &= np.isin(stored.categories, names[sizes > 1])
    counts = {"tested": int((tested & ~seen).sum()), "dropped": int((tested & seen).sum())}
    facts = {"splatted": splatted, "folded": not stored.splits[0], "hardware": cpu_name()}
    facts |= {"shapes": len(shapes), "reused": reused}
    named = {"title": dataset["title"], "credit": dataset["credit"], "teacher": teacher}
    write_json(about, named | counts | facts)


def _gathered(shapes: list[AnnotatedShape], seen: Array, image_embeddings: Array) -> Annotations:
    given = np.unique(np.concatenate([np.unique(shape.parts) for shape in shapes]))
    spelt = spellings(given.tolist())
    part_names, part_of = np.unique([spelt[name] for name in given], return_inverse=True)
    names = sorted({name for shape in shapes for name in shape.keypoints})
    keypoints = [
        [shape.keypoints.get(name, np.full(3, np.nan)) for name in names] for shape in shapes
    ]
    return Annotations(
        categories=np.array([shape.category for shape in shapes]),
        splits=np.array([shape.split for shape in shapes]),
        models=np.array([shape.model for shape in shapes]),
        seen=seen,
        points=np.array([shape.points for shape in shapes], np.float32),
        parts=np.array([part_of[given.searchsorted(one.parts)] for one in shapes], np.int16),
        part_names=part_names,
        keypoints=np.reshape(keypoints, (len(shapes), len(names), 3)),
        image_embeddings=image_embeddings,
    )
