"""The Labeled PSB's label files: a part's name, then its faces counted from 1, and so on."""

from pathlib import Path

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array


def read_face_parts(mesh_path: Path, mesh: Mesh, path: Path | None = None) -> Array:
    """The part of each face of the mesh's file."""
    path = path or mesh_path.with_name(f"{mesh_path.stem}_labels.txt")
    if not path.is_file():
        raise BadFileError(path, "this file of labels is missing")
    part, of_face = "", {}
    for word in path.read_text(encoding="utf-8-sig", errors="replace").split():
        if word.isdecimal():
            of_face[int(word) - 1] = part
        else:
            part = word.lower()
    parts = np.array([of_face.get(face, "") for face in range(mesh.source_faces.max() + 1)])
    if (bare := mesh.source_faces[parts[mesh.source_faces] == ""]).size:
        raise BadFileError(path, f"face {bare[0] + 1} has no label")
    return parts
