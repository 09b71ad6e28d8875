"""TOSCA's own format: rows of xyz in NAME.vert, and of corners counted from 1 in NAME.tri."""

from pathlib import Path

from shapecode.io.polygons import FormatError, Polygons
from shapecode.io.rows import Lines, whole_numbers


def companions(path: Path) -> list[Path]:
    """The file of triangles beside this file of vertices."""
    return [path.with_suffix(".TRI" if path.suffix.isupper() else ".tri")]


def parse(path: Path) -> Polygons:
    """The vertices in this file, with the triangles in its companion."""
    (triangles,) = companions(path)
    if not triangles.is_file():
        raise FormatError(f"its triangles, in {triangles.name}, are missing")
    vertices = Lines.of(path.read_bytes()).numbers("vertices").positions()
    faces = Lines.of(triangles.read_bytes()).numbers("triangles")
    corners = whole_numbers(faces.values, "vertex indices")
    if (faces.lengths != 3).any() or (corners < 1).any():
        raise FormatError(f"each row of {triangles.name} must be three indices, counted from 1")
    return Polygons.from_triangles(vertices, corners - 1)
