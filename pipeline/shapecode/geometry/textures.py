"""An OBJ file's texture coordinates and materials, with no vertex renumbered."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.geometry.colours import worded_lines
from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array


class Texture(NamedTuple):
    corners: Array  # (triangles, 3, 2): a vertex on a seam has several coordinates
    materials: Array  # each triangle's, by name
    libraries: list[Path]

    @property
    def images(self) -> list[Path]:
        return [
            library.parent / name
            for library in filter(Path.is_file, self.libraries)
            for keyword, *words in worded_lines(library)
            if keyword.lower().startswith(("map_", "bump", "norm", "disp"))
            for name in (*words[-1:], " ".join(words))
        ]


def read_texture(path: Path, mesh: Mesh) -> Texture:
    """`mesh` is what `read_mesh` made of this file."""
    if path.suffix.lower() == ".obj":
        try:
            return _parse(path, mesh)
        except (ValueError, IndexError, KeyError):
            pass
    raise BadFileError(path, "no texture coordinates for every face; they are read from OBJ")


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


def _parse(path: Path, mesh: Mesh) -> Texture:
    places: list[list[float]] = []
    polygons, materials, libraries, material, vertices = [], [], [], "", 0
    for keyword, *words in worded_lines(path):
        match keyword.lower():
            case "v":
                vertices += 1
            case "vt":
                places.append([float(word) for word in [*words, "0"][:2]])
            case "f":
                corners = (word.split("/") for word in words)
                polygons.append(
                    {_index(c[0], vertices): _index(c[1], len(places)) for c in corners}
                )
                materials.append(material)
            case "usemtl":
                material = " ".join(words)
            case "mtllib":
                several = all(word.lower().endswith(".mtl") for word in words)
                libraries += [
                    path.parent / name for name in (words if several else [" ".join(words)])
                ]
    faces = zip(mesh.source_faces.tolist(), mesh.faces.tolist(), strict=True)
    used = np.array(places)[
        [[polygons[polygon][vertex] for vertex in face] for polygon, face in faces]
    ]
    return Texture(np.asarray_chkfinite(used), np.array(materials)[mesh.source_faces], libraries)


def _index(word: str, read_so_far: int) -> int:
    index = int(word) + (read_so_far if word.startswith("-") else -1)
    if index < 0:
        raise IndexError(word)
    return index
