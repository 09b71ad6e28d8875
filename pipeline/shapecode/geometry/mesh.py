from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapecode.support.types import Array

MIRROR = np.array([-1.0, 1, 1])  # a factor on points, which reflects them


@dataclass(frozen=True)
class Mesh:
    """Vertices (V, 3) in the file's order, triangles (F, 3), and each one's face in the file."""

    vertices: Array
    faces: Array
    source_faces: Array
    lost_faces: int = 0  # of the file, as one of their vertices was not finite
    up: str | None = None  # the axis, if the file declares one

    @property
    def triangles(self) -> Array:
        return self.vertices.take(self.faces, axis=0)

    @cached_property
    def face_areas(self) -> Array:
        return triangle_areas(self.triangles)

    @property
    def area(self) -> float:
        return float(self.face_areas.sum())

    def with_face_areas(self, face_areas: Array) -> "Mesh":
        """Itself, spared from working these out again."""
        self.__dict__["face_areas"] = face_areas
        return self

    def with_faces(self, kept: Array) -> "Mesh":
        return Mesh(self.vertices, self.faces[kept], self.source_faces[kept])

    @cached_property
    def bounds(self) -> Array:
        """The box (2, 3) of the surface. Vertices that no face uses do not count."""
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        columns = np.ascontiguousarray(self.vertices.compress(used, axis=0).T)
        return np.stack([columns.min(axis=1), columns.max(axis=1)])


def area_vectors(triangles: Array) -> Array:
    """Normals (..., 3) of triangles (..., 3, 3), each as long as its triangle's area."""
    first = triangles[..., 0, :]
    return np.cross(triangles[..., 1, :] - first, triangles[..., 2, :] - first) / 2


def triangle_areas(triangles: Array) -> Array:
    """The areas (...) of triangles (..., 3, 3)."""
    return np.linalg.norm(area_vectors(triangles), axis=-1)


def unit_normals(triangles: Array) -> Array:
    """The normals (..., 3) of triangles (..., 3, 3); zero for one with no area."""
    normals = area_vectors(triangles)
    lengths = np.linalg.norm(normals, axis=-1, keepdims=True)
    return normals / np.maximum(lengths, np.finfo(float).tiny)


def weld(points: Array) -> tuple[Array, Array]:
    """The distinct points in order of first appearance, and each point's index among them."""
    order = np.lexsort(points.T[::-1])  # stable, and far quicker than np.unique on rows
    is_new = np.r_[True, (points[order[1:]] != points[order[:-1]]).any(axis=1)][: len(points)]
    firsts = np.empty(len(points), np.int64)
    firsts[order] = order[is_new][np.cumsum(is_new) - 1]
    distinct, numbers = used_vertices(firsts, len(points))
    return points[distinct], numbers[firsts]


def used_vertices(faces: Array, count: int) -> tuple[Array, Array]:
    """Those of `count` that the faces use, in order, and each vertex's place among them, or -1."""
    is_used = np.zeros(count, bool)
    is_used[faces] = True
    return np.flatnonzero(is_used), np.where(is_used, np.cumsum(is_used) - 1, -1)
