"""Labels from labelled shapes, with any embedder."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from shapecode.collection import Collection, Label
from shapecode.embedders import Embedder
from shapecode.embedders.labelling import KernelRidge, Labeller
from shapecode.shape import is_clean_collection
from shapecode.shape.loading import PathLike
from shapecode.shape.sources import Name, Shapes, Source, as_list, find_sources
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.files import Refuse
from shapecode.support.text import spellings

Labelled = PathLike | Mapping[str, Shapes]


def example_collection(
    examples: Labelled, embedder: Embedder, keep_clutter: bool, refuse: Refuse
) -> Collection:
    """From class folders or a table, as training takes them, or from shapes by their label."""
    if isinstance(examples, Mapping):
        pairs = [
            (source, label)
            for label, shapes in examples.items()
            for source in find_sources(
                enumerate(as_list(shapes)), keep_clutter, embedder.formats, refuse
            ).values()
        ]
    else:
        pairs = _labelled_files(Path(examples).expanduser())
    if not pairs:
        raise ShapecodeError("there are no examples")
    sources: dict[Name, Source] = {at: source for at, (source, _) in enumerate(pairs)}
    known, spelt = (
        Collection(sources, embedder, keep_clutter, refuse),
        spellings(label for _, label in pairs),
    )
    if not known.names:
        raise ShapecodeError("none of the examples could be read")
    known.rows = known.rows._replace(
        labels=np.array([spelt[pairs[int(at)][1]] for at in known.names])
    )
    return known


def classify_like(shapes: Collection, examples: Collection, guess: bool) -> list[Label]:
    """Label `shapes` by kernel ridge regression on `examples`."""
    rows, describe = examples.rows, examples.embedder.descriptors
    records, labels = rows.records, rows.labels
    if is_clean_collection(len(rows.second), len(rows.names)):
        at, whole = rows.second_readings()
        records, labels = np.concatenate([records, whole]), np.concatenate([labels, labels[at]])
    ridge = KernelRidge(describe(records), labels)
    found = shapes.classify(
        Labeller(ridge.classes, lambda some: ridge.predict(describe(some)), records), guess
    )
    # Two examples may be copies with different labels, and each keeps its own.
    own = dict(zip(map(_file, rows.sources), rows.labels.tolist(), strict=True)) | {None: ""}
    files = map(_file, shapes.rows.sources)
    return [
        one._replace(label=own.get(file) or one.label)
        for one, file in zip(found, files, strict=True)
    ]


def _labelled_files(place: Path) -> list[tuple[Source, str]]:
    from shapecode.datasets.own import list_shapes

    if not place.exists():
        raise BadFileError(place, "no such folder or table of examples")
    entries = list_shapes(place, {})
    if not any(entry.label for entry in entries) and place.is_dir():
        # Training would see no classes in one folder, or in a folder for each shape. Here they are.
        inside = (entry for entry in entries if entry.path.parent != place)
        entries = [entry._replace(label=entry.id.partition("/")[0]) for entry in inside]
    if not any(entry.label for entry in entries):
        raise BadFileError(
            place, "has no labels; give a folder for each class, or a table of path and label"
        )
    return [(str(entry.path), entry.label) for entry in entries if entry.label]


def _file(source: object) -> str | None:
    return os.path.realpath(source) if isinstance(source, str) else None
