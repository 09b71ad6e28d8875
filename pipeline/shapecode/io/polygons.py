"""What every parser returns, and the error that they raise."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.support.types import Array

MAX_CORNERS, MAX_POINTS = 60_000_000, 50_000_000


class FormatError(Exception):
    """The cause of a refusal. The caller adds the file's name."""


IMAGE = re.compile(r"^[ \t]*(?:map_|bump|norm|disp)\S*[ \t]+([^#\s][^#\n]*)", re.I | re.M)


class Texture(NamedTuple):
    corners: Array  # (triangles, 3, 2), or (corners, 2) of polygons; a seam's vertex has several
    materials: Array  # each face's, by name
    libraries: list[Path]

    @property
    def images(self) -> list[Path]:
        return [
            library.parent / name
            for library in filter(Path.is_file, self.libraries)
            for found in IMAGE.findall(library.read_text("utf-8-sig", "surrogateescape"))
            for name in (found.split()[-1], " ".join(found.split()))
        ]


class Polygons(NamedTuple):
    """Vertices (V, 3), all faces' 0-based corners end to end, and each face's corner count.

    Colours (V, 3) and texture are worked out only when they are asked for, which is seldom.
    """

    vertices: Array
    corners: Array
    sizes: Array
    colours: Callable[[], Array | None] = lambda: None
    texture: Callable[[], Texture | None] = lambda: None
    marker_vertices: int = 0  # of meshes that were left out for a cloud beside them
    faint: Array | None = None  # (V,): which points are splats that can hardly be seen
    up: str | None = None  # the axis, if the file declares one

    @classmethod
    def from_triangles(cls, vertices: Array, corners: Array) -> "Polygons":
        return cls(vertices, corners.ravel(), np.full(corners.size // 3, 3))

    @classmethod
    def from_points(cls, points: Array) -> "Polygons":
        return cls.from_triangles(points, np.empty(0, np.int64))

    @classmethod
    def joined(cls, pieces: Iterable["Polygons"]) -> "Polygons":
        """End to end. Too many are refused before the rest are made."""
        kept, vertex_count, corner_count = [cls.from_points(np.empty((0, 3)))[:3]], 0, 0
        for vertices, corners, sizes, *_ in pieces:
            if ((corners < 0) | (corners >= len(vertices))).any():
                raise FormatError(f"a vertex index is out of range ({len(vertices)} vertices)")
            kept.append((vertices, corners.astype(np.int64) + vertex_count, sizes))
            vertex_count, corner_count = vertex_count + len(vertices), corner_count + len(corners)
            check_corner_count(max(vertex_count, corner_count))
        vertices, corners, sizes = map(np.concatenate, zip(*kept, strict=True))
        return cls(vertices, corners, sizes)


def check_point_count(count: int) -> None:
    """Refuse too many points, before memory is taken for them."""
    if count > MAX_POINTS:
        raise FormatError(f"more than the limit of {MAX_POINTS:,} points")


def check_corner_count(count: int) -> None:
    """Refuse too many corners of faces, before memory is taken for them."""
    if count > MAX_CORNERS:
        raise FormatError(f"more than the limit of {MAX_CORNERS // 3:,} triangles")


def run_starts(lengths: Array) -> Array:
    """Where each run begins when runs of these lengths are laid end to end."""
    return np.cumsum(lengths) - lengths


def ranges(starts: Array, lengths: Array) -> Array:
    """arange(start, start + length) for each pair, end to end."""
    return np.repeat(starts - run_starts(lengths), lengths) + np.arange(lengths.sum())
