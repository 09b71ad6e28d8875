import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.io.polygons import Texture
from shapecode.support.types import Array

PLY_TYPES = {"uint8": "uchar", "int32": "int", "float32": "float", "float64": "double"}


def write_off(path: Path, vertices: Array, faces: Array) -> None:
    """Vertices (V, 3) and triangles (F, 3) as an OFF file."""
    with path.open("w") as file:
        file.write(f"OFF\n{len(vertices)} {len(faces)} 0\n")
        np.savetxt(file, vertices, "%.6f")
        np.savetxt(file, faces, "3 %d %d %d")


def write_ply(
    path: Path,
    vertices: Array,
    faces: Array | None = None,
    comments: Iterable[str] = (),
    **properties: Array,
) -> None:
    """Binary PLY. Each property has a value for each vertex."""
    columns = dict(zip("xyz", np.asarray(vertices, float).T, strict=True)) | properties
    rows = np.rec.fromarrays(
        list(columns.values()),
        [(name, values.dtype.newbyteorder("<")) for name, values in columns.items()],
    )
    header = ["ply", "format binary_little_endian 1.0"]
    # Many readers end the header at this word, wherever it stands.
    safe = (re.sub("(?i)(?<=end)_(?=header)", r"\\x5f", comment) for comment in comments)
    header += [f"comment {' '.join(comment.split())}" for comment in safe]
    header += [f"element vertex {len(rows)}"]
    header += [
        f"property {PLY_TYPES[values.dtype.name]} {name}" for name, values in columns.items()
    ]
    triangles = np.empty(
        0 if faces is None else len(faces), [("size", "u1"), ("corners", "<i4", 3)]
    )
    if faces is not None:
        triangles["size"], triangles["corners"] = 3, faces
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    text = "\n".join([*header, "end_header\n"]).encode("ascii", "backslashreplace")
    with path.open("wb") as file:
        file.writelines([text, rows.data, triangles.data])


def write_textured_obj(path: Path, mesh: Mesh, texture: Texture, folder: Path) -> None:
    """The file names the material libraries as they are seen from `folder`."""
    places, which = np.unique(texture.corners.reshape(-1, 2).round(6), axis=0, return_inverse=True)
    corners = np.stack([mesh.faces, which.reshape(-1, 3)], axis=2).reshape(-1, 6) + 1
    with path.open("w", encoding="utf-8", errors="surrogateescape") as file:
        for library in texture.libraries:
            print("mtllib", os.path.relpath(library.resolve(), folder.resolve()), file=file)
        np.savetxt(file, mesh.vertices, "v %s %s %s")
        np.savetxt(file, places, "vt %.6f %.6f")
        for material in np.unique(texture.materials):
            if material:
                print("usemtl", material, file=file)
            np.savetxt(file, corners[texture.materials == material], "f %d/%d %d/%d %d/%d")


def write_tps(path: Path, specimens: dict[str, Array]) -> None:
    """Rohlf's TPS format, which geomorph's `readland.tps` reads. Each has landmarks (N, 3)."""
    # Readers look for keywords anywhere in a line, and split it at spaces.
    ids = [re.sub("[\\s=#'\"]", "_", name) for name in specimens]
    if len(set(ids)) < len(ids):
        ids = list(map(quote, specimens))
    with path.open("w", encoding="utf-8") as file:
        for name, landmarks in zip(ids, specimens.values(), strict=True):
            file.write(f"LM3={len(landmarks)}\n")
            np.savetxt(file, landmarks, "%.10g")
            file.write(f"ID={name}\n")
