"""The files of parts and of keypoints that users put beside their meshes."""

from pathlib import Path

import numpy as np

from shapecode.datasets.psb_labels import read_face_parts
from shapecode.datasets.spreadsheets import read_sheet, read_user_text
from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

ENDINGS = {"parts": (".seg", "_labels.txt"), "keypoints": ("_keypoints.csv",)}
COLUMNS = {"name": {"name", "keypoint", "label", "id"}, "x": {"x"}, "y": {"y"}, "z": {"z"}}


def label_file(mesh: Path, kind: str) -> Path | None:
    files = (mesh.with_name(mesh.stem + ending) for ending in ENDINGS[kind])
    return next(filter(Path.is_file, files), None)


def read_parts(mesh_path: Path, file: Path, mesh: Mesh) -> Array:
    """The part of each face of the mesh's file. A .seg file has a line a vertex, or a face."""
    if file.suffix != ".seg":
        return read_face_parts(mesh_path, mesh)
    lines = (" ".join(line.lower().split()) for line in read_user_text(file).splitlines())
    parts = np.array([line for line in lines if line and line[0] != "#"], str)
    faces = mesh.source_faces.max() + 1
    if len(parts) == len(mesh.vertices):
        first, second, third = parts[mesh.faces].T
        of_faces = np.full(faces, "", parts.dtype)
        of_faces[mesh.source_faces] = np.where(second == third, second, first)
        return of_faces
    if len(parts) != faces:
        counts = f"{len(mesh.vertices):,} vertices and {faces:,} faces"
        raise BadFileError(file, f"{len(parts):,} labels, but the mesh has {counts}")
    return parts


def read_keypoints(file: Path) -> dict[str, Array]:
    keypoints = {}
    for row in read_sheet(file, COLUMNS, required=4):
        try:
            point = np.asarray_chkfinite([row[axis] for axis in "xyz"], float)
        except ValueError:
            cause = f"line {row['line']}: x, y and z must be numbers with decimal points"
            raise BadFileError(file, cause) from None
        if (name := row["name"].casefold()) in keypoints:
            raise BadFileError(file, f"line {row['line']}: a second keypoint named {name!r}")
        keypoints[name] = point
    return keypoints
