"""Those of the user's shapes that have parts or keypoints. They are cross-validated."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.own_labels import (
    label_file,
    read_keypoints,
    read_parts,
    read_point_parts,
)
from shapecode.datasets.annotated.selection import UNNAMED
from shapecode.datasets.annotated.shape import UNLABELLED, AnnotatedShape, resampled, sampled
from shapecode.datasets.annotated.uprighting import uprighted
from shapecode.datasets.catalogue import load_entry
from shapecode.geometry.frame import ANY, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.shape import MeshShape, Shape
from shapecode.support.types import Array, Json


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """`entries` holds the rows of the catalogue that were used, with their `content`."""
    done, kind, unposed = set(), dataset["labels"], defaultdict(list)
    for entry in dataset["entries"].itertuples():
        path = Path(entry.path)
        # A copy in another fold would give the answer away.
        if entry.content not in done and (file := label_file(path, kind)):
            done.add(entry.content)
            keypoints = read_keypoints(file) if kind == "keypoints" else {}
            points, labels, mesh = _labelled(
                load_entry(path, entry.clutter), path, file if kind == "parts" else None
            )
            shape = AnnotatedShape(
                entry.Index, entry.label or UNNAMED, "", points, labels, keypoints, mesh
            )
            if entry.up == ANY:
                unposed[shape.category].append(shape)
            else:
                yield shape.framed(upright_rotation(entry.up, entry.front))
    for shapes in unposed.values():
        yield from uprighted(shapes, None)


def _labelled(shape: Shape, path: Path, parts: Path | None) -> tuple[Array, Array, Mesh | None]:
    """Points of the object, their parts, and its mesh if it has one."""
    if isinstance(shape, MeshShape):
        return *sampled(
            shape.mesh, read_parts(path, parts, shape.uncut) if parts else None
        ), shape.mesh
    if shape.cloud is None or shape.kept is None:
        raise shape.refusal("only a mesh or a cloud can have parts or keypoints")
    rows = np.flatnonzero(shape.kept)[resampled(int(shape.kept.sum()))]
    labels = (
        read_point_parts(parts, len(shape.vertices))[rows] if parts else [UNLABELLED] * len(rows)
    )
    return shape.vertices[rows].astype(float), np.array(labels), None
