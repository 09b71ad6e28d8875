"""As-rigid-as-possible deformation (Sorkine and Alexa 2007) of a surface that is cut into cells."""

from typing import NamedTuple

import numba
import numpy as np
from scipy.sparse import csc_array, csr_array, diags_array
from scipy.sparse.linalg import SuperLU, splu

from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import area_vectors
from shapecode.support.types import Array

YIELD = 0.15  # the strain at which a cell loses half its stiffness
PIN_PULL = 1.0


class Cells(NamedTuple):
    points: Array
    normals: Array  # means of unit normals, so they are short where a cell wraps round a finger
    areas: Array
    touching: csr_array  # true for each cell and itself too

    @classmethod
    def of_mesh(cls, vertices: Array, faces: Array) -> "Cells":
        """A cell for each vertex."""
        corners = faces.ravel(), np.repeat(np.arange(len(faces)), 3)
        incidence = csr_array((np.full(faces.size, 1 / 3), corners))
        vectors = area_vectors(vertices[faces])
        areas = incidence @ np.linalg.norm(vectors, axis=1) + 1e-15
        touching = (incidence @ incidence.T).astype(bool)
        return cls(vertices, incidence @ vectors / areas[:, None], areas, touching)

    def merged(self, cell_of: Array) -> "Cells":
        """Cell i of the result is the union of those whose owner is i."""
        members = csr_array((self.areas, (cell_of, np.arange(len(cell_of)))))
        areas = members.sum(axis=1)
        points, normals = (members @ each / areas[:, None] for each in (self.points, self.normals))
        return Cells(points, normals, areas, (members @ self.touching @ members.T).astype(bool))

    def scaled(self, scale: float) -> "Cells":
        return self._replace(points=scale * self.points, areas=scale**2 * self.areas)

    def stretched(self, points: Array, matrices: Array) -> "Cells":
        """Moved to `points`, each cell deformed by its symmetric matrix."""
        cofactors = np.linalg.det(matrices)[:, None, None] * np.linalg.inv(matrices)
        vectors = np.einsum("nij,nj->ni", cofactors, unit(self.normals + 1e-9))
        normals = unit(vectors) * np.linalg.norm(self.normals, axis=1, keepdims=True)
        return Cells(points, normals, self.areas * np.linalg.norm(vectors, axis=1), self.touching)

    @property
    def near(self) -> tuple[Array, Array]:
        """Every two cells at most two steps apart, both ways round, sorted by the first."""
        links = (self.touching @ self.touching).tocoo()
        apart = links.row != links.col
        return links.row[apart].astype(np.int64), links.col[apart].astype(np.int64)

    @property
    def paths(self) -> Graph:
        here, there = self.near
        chords = np.linalg.norm(self.points[here] - self.points[there], axis=1) + 1e-9
        starts = np.searchsorted(here, np.arange(len(self.points) + 1))
        return Graph(starts, there.astype(np.int32), chords)

    def smoothed(self, values: Array, rounds: int) -> Array:
        """Values (N, ...), each averaged with its neighbours' so many times."""
        weights = (
            diags_array(1 / (self.touching @ self.areas)) @ self.touching @ diags_array(self.areas)
        )
        for _ in range(rounds):
            values = weights @ values
        return values

    def curvatures(self, rounds: int) -> Array:
        """Mean curvature, up to a factor: how far each cell stands above those so many steps
        away."""
        heights = ((self.points - self.smoothed(self.points, rounds)) * unit(self.normals)).sum(
            axis=1
        )
        return heights / (rounds * self.spacing**2)

    @property
    def spacing(self) -> float:
        return float(np.sqrt(self.areas.mean()))


def unit(vectors: Array) -> Array:
    """Vectors (..., 3) at length 1. Zero stays zero."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def tangent_frames(normals: Array) -> Array:
    """Rotations (N, 3, 3) whose last columns lie along the normals."""
    up = unit(normals + 1e-9)
    east = unit(np.cross(up, np.eye(3)[np.abs(up).argmin(axis=1)]))
    return np.stack([east, np.cross(up, east), up], axis=2)


class Pose(NamedTuple):
    """Where each cell is (N, 3), and how it has turned (N, 3, 3)."""

    points: Array
    rotations: Array


class ArapSolver:
    """Minimises Σ w |(x_i - x_j) - R_i (p_i - p_j)|² + pull Σ |x_i - goal_i|², over x and R."""

    def __init__(self, cells: Cells, pinned: Array, places: Array) -> None:
        """The `pinned` cells are also drawn to `places`."""
        self.cells, count = cells, len(cells.points)
        self.here, self.there = cells.near
        self.edges = cells.points[self.here] - cells.points[self.there]
        self.degrees = np.bincount(self.here)
        self._pins = PIN_PULL * np.bincount(pinned, minlength=count)
        self._pin_forces = np.zeros((count, 3))
        np.add.at(self._pin_forces, pinned, PIN_PULL * places)
        self.reweight(np.zeros(count))

    def stretch_rest_shape(self, matrices: Array) -> None:
        """Change the shape at rest, by a matrix for each cell."""
        self.edges = rotate(matrices[self.here] + matrices[self.there], self.edges) / 2
        self.reweight(np.zeros(len(matrices)))

    def reweight(self, strain: Array) -> None:
        """Give way where the strain is high, so that bending gathers at the joints."""
        stiffness = 1 / (1 + (strain / YIELD) ** 2)
        stiffness /= stiffness.mean() * self.degrees
        self._weights = np.sqrt(stiffness[self.here] * stiffness[self.there])
        self._sizes = np.bincount(self.here, self._weights * (self.edges**2).sum(axis=1))
        self._factors: dict[float, SuperLU] = {}

    def global_step(self, rotations: Array, goals: Array, pull: float) -> Array:
        """The best points for these rotations."""
        if pull not in self._factors:
            links = csc_array((self._weights, (self.here, self.there)))
            system = (diags_array(links.sum(axis=0) + pull + self._pins) - links).tocsc()
            self._factors[pull] = splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        forces = _forces(self.here, self.there, self._weights, self.edges, rotations)
        points = self._factors[pull].solve(forces + pull * goals + self._pin_forces)
        return np.ascontiguousarray(points)

    def local_step(self, points: Array, rotations: Array) -> tuple[Array, Array]:
        """Better rotations for these points, and the strain that is left round each cell."""
        moments, spreads = _moments(self.here, self.there, self._weights, self.edges, points)
        rotations = nearest_rotations(moments, rotations.copy())
        left = spreads + self._sizes - 2 * np.einsum("nij,nij->n", rotations, moments)
        return rotations, np.sqrt(np.maximum(left, 0) / self._sizes)

    def bending(self, rotations: Array) -> Array:
        """How differently each cell and its neighbours have turned."""
        steps = rotations[self.here] - rotations[self.there]
        return np.bincount(self.here, np.sqrt(np.einsum("nij,nij->n", steps, steps))) / self.degrees


def rotate(rotations: Array, vectors: Array) -> Array:
    """Each of the vectors (N, 3), multiplied by its own matrix (N, 3, 3)."""
    return np.einsum("nij,nj->ni", rotations, vectors)


def kabsch_rotations(moments: Array) -> Array:
    """The rotations R with the largest trace of Rᵀ M."""
    left, _, right = np.linalg.svd(moments)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right


@numba.njit(cache=True, fastmath=True)
def _forces(here: Array, there: Array, weights: Array, edges: Array, rotations: Array) -> Array:
    forces = np.zeros((len(rotations), 3))
    for edge in range(len(here)):
        i, j = here[edge], there[edge]
        for a in range(3):
            rotate = 0.0
            for b in range(3):
                rotate += (rotations[i, a, b] + rotations[j, a, b]) * edges[edge, b]
            forces[i, a] += weights[edge] * rotate / 2
    return forces


@numba.njit(cache=True, fastmath=True)
def _moments(
    here: Array, there: Array, weights: Array, edges: Array, points: Array
) -> tuple[Array, Array]:
    moments, spreads = np.zeros((len(points), 3, 3)), np.zeros(len(points))
    for edge in range(len(here)):
        i, j = here[edge], there[edge]
        for a in range(3):
            step = points[i, a] - points[j, a]
            spreads[i] += weights[edge] * step * step
            for b in range(3):
                moments[i, a, b] += weights[edge] * step * edges[edge, b]
    return moments, spreads


@numba.njit(cache=True, fastmath=True)
def nearest_rotations(moments: Array, rotations: Array) -> Array:
    """`kabsch_rotations` from a close guess (Müller et al. 2016), far quicker than an SVD."""
    for cell in range(len(rotations)):
        r, m = rotations[cell], moments[cell]
        for _ in range(4):
            x = y = z = trace = 0.0
            for k in range(3):
                x += r[1, k] * m[2, k] - r[2, k] * m[1, k]
                y += r[2, k] * m[0, k] - r[0, k] * m[2, k]
                z += r[0, k] * m[1, k] - r[1, k] * m[0, k]
                trace += r[0, k] * m[0, k] + r[1, k] * m[1, k] + r[2, k] * m[2, k]
            w = 1.5 * abs(trace) + np.sqrt(x * x + y * y + z * z) + 1e-30
            twice = 2 / (w * w + x * x + y * y + z * z)
            for k in range(3):  # turn each column by the quaternion (w, x, y, z)
                a, b, c = r[0, k], r[1, k], r[2, k]
                p, q, s = y * c - z * b, z * a - x * c, x * b - y * a
                r[0, k] += twice * (w * p + y * s - z * q)
                r[1, k] += twice * (w * q + z * p - x * s)
                r[2, k] += twice * (w * s + x * q - y * p)
    return rotations
