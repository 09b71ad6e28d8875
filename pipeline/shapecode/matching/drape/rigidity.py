"""As-rigid-as-possible bending (Sorkine and Alexa 2007), by turns that never reflect."""

import numba
import numpy as np
from scipy.sparse import csc_array, diags_array
from scipy.sparse.linalg import SuperLU, splu

from shapecode.matching.drape.cells import Cells
from shapecode.support.types import Array


class Cloth:
    """Minimises Σ w |(x_i - x_j) - R_i (p_i - p_j)|² + pull Σ |x_i - goal_i|², over x and R."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.here, self.there = cells.near
        self.edges = cells.points[self.here] - cells.points[self.there]
        degrees = np.bincount(self.here)
        self.weights = 1 / np.sqrt(degrees[self.here] * degrees[self.there])
        self.sizes = np.bincount(self.here, self.weights * (self.edges**2).sum(axis=1))
        self._factors: dict[float, SuperLU] = {}

    def place(self, turns: Array, goals: Array, pull: float) -> Array:
        if pull not in self._factors:
            links = csc_array((self.weights, (self.here, self.there)))
            system = (diags_array(links.sum(axis=0) + pull) - links).tocsc()
            self._factors[pull] = splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        forces = _forces(self.here, self.there, self.weights, self.edges, turns)
        return np.ascontiguousarray(self._factors[pull].solve(forces + pull * goals))

    def turn(self, points: Array, turns: Array, normals: Array) -> tuple[Array, Array]:
        """Better turns, which also lean the cells' normals towards `normals`, and each strain."""
        leaning = (self.sizes[:, None] * normals)[:, :, None] * self.cells.normals[:, None]
        moments, spreads = _moments(self.here, self.there, self.weights, self.edges, points)
        turns = _nearest_turns(moments + leaning, turns.copy())
        left = spreads + self.sizes - 2 * np.einsum("nij,nij->n", turns, moments)
        return turns, np.sqrt(np.maximum(left, 0) / self.sizes)


def best_turns(moments: Array) -> Array:
    """The rotations R with the largest trace of Rᵀ M."""
    left, _, right = np.linalg.svd(moments)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right


@numba.njit(cache=True, fastmath=True)
def _forces(here: Array, there: Array, weights: Array, edges: Array, turns: Array) -> Array:
    forces = np.zeros((len(turns), 3))
    for edge in range(len(here)):
        i, j = here[edge], there[edge]
        for a in range(3):
            turned = 0.0
            for b in range(3):
                turned += (turns[i, a, b] + turns[j, a, b]) * edges[edge, b]
            forces[i, a] += weights[edge] * turned / 2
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
def _nearest_turns(moments: Array, turns: Array) -> Array:
    """`best_turns` from a close guess (Müller et al. 2016), which is far quicker than an SVD."""
    for cell in range(len(turns)):
        r, m = turns[cell], moments[cell]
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
    return turns
