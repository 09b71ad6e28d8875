from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapecode.support.types import Array


@dataclass(frozen=True)
class Mesh:
    """Vertices (V, 3) in the file's order, triangles (F, 3), and each one's face in the file."""

    vertices: Array
    faces: Array
    source_faces: Array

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
    _, first, inverse = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return points[first[order]], np.argsort(order)[inverse.ravel()]
