"""The files of parts and of keypoints that users put beside their meshes."""

from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from shapecode.datasets.label_lists import read_labels
from shapecode.datasets.psb_labels import read_face_parts
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.geometry.mesh import Mesh
from shapecode.io.finding import LABEL_ENDINGS
from shapecode.io.meshes import PARSERS, parse_polygons
from shapecode.support.errors import BadFileError
from shapecode.support.text import name_key, spellings
from shapecode.support.types import Array

COLUMNS = {"name": ["name", "keypoint", "label", "id"], "x": ["x"], "y": ["y"], "z": ["z"]}


def label_file(shape: Path, kind: str) -> Path | None:
    """A shape's file of parts or keypoints. Beside a mesh and a cloud, it is the mesh's."""
    if not shape.parent.is_dir():
        return None
    files = _by_lower_ending(shape.parent, shape.parent.stat().st_mtime_ns)
    if shape.suffix.lower() not in PARSERS and any(shape.stem + end in files for end in PARSERS):
        return None
    return next(filter(None, (files.get(shape.stem + end) for end in LABEL_ENDINGS[kind])), None)


@lru_cache(64)
def _by_lower_ending(folder: Path, modified: int) -> dict[str, Path]:
    """A folder's meshes and label files. `modified` keeps the cache fresh."""
    return {
        file.name[: -len(ending)] + ending: file
        for file in sorted(folder.iterdir())
        for ending in chain(PARSERS, *LABEL_ENDINGS.values())
        if file.name.lower().endswith(ending)
    }


def read_parts(mesh_path: Path, file: Path, mesh: Mesh) -> Array:
    """The part of each face of the mesh's file. A .seg file has a line a vertex, or a face."""
    if file.suffix.lower() != ".seg":
        return read_face_parts(mesh_path, mesh, file)
    faces = len(parse_polygons(mesh_path).sizes)  # those that were dropped count too
    parts = read_labels(file, {"vertices": len(mesh.vertices), "faces": faces}).astype(str)
    if len(parts) != len(mesh.vertices):
        return parts
    first, second, third = _spelt_alike(parts)[mesh.faces].T
    of_faces = np.full(faces, "", first.dtype)
    of_faces[mesh.source_faces] = np.where(second == third, second, first)
    return of_faces


def read_point_parts(file: Path, count: int) -> Array:
    return _spelt_alike(read_labels(file, {"points in all": count}).astype(str))


def _spelt_alike(parts: Array) -> Array:
    names, numbers = np.unique(parts, return_inverse=True)
    return np.array(list(map(spellings(names.tolist()).get, names)))[numbers]


def read_keypoints(file: Path) -> dict[str, Array]:
    keypoints = {}
    for row in read_sheet(file, COLUMNS, required=4):
        try:
            point = np.asarray_chkfinite([row[axis] for axis in "xyz"], float)
        except ValueError:
            cause = f"line {row['line']}: x, y and z must be numbers with decimal points"
            raise BadFileError(file, cause) from None
        if (name := name_key(row["name"])) in keypoints:
            raise BadFileError(file, f"line {row['line']}: a second keypoint named {name!r}")
        keypoints[name] = point
    return keypoints
