"""Points spread over a surface by area."""

import numba
import numpy as np

from shapecode.support.types import Array


def sample_surface(triangles: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Points (count, 3) in random order, and the triangle of each.

    One point falls in each equal share of the area, so small parts are not missed by chance.
    """
    return surface_points(triangles, *draws(count, rng))


def draws(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """For each point, how far through the area it lies, and its barycentric weights."""
    return (rng.permutation(count) + rng.random(count)) / count, rng.dirichlet(np.ones(3), count)


def surface_points(triangles: Array, shares: Array, weights: Array) -> tuple[Array, Array]:
    """Points (N, 3) and their triangles (N,), from shares of area (N,) and weights (N, 3)."""
    cumulative = _cumulative_areas(np.ascontiguousarray(triangles, float))
    chosen = np.searchsorted(cumulative, shares * cumulative[-1])
    return np.einsum("pc,pcx->px", weights, triangles.take(chosen, axis=0)), chosen


@numba.njit(cache=True)
def _cumulative_areas(t: Array) -> Array:
    sums, total = np.empty(len(t)), 0.0
    for f in range(len(t)):
        ux, uy, uz = t[f, 1, 0] - t[f, 0, 0], t[f, 1, 1] - t[f, 0, 1], t[f, 1, 2] - t[f, 0, 2]
        vx, vy, vz = t[f, 2, 0] - t[f, 0, 0], t[f, 2, 1] - t[f, 0, 1], t[f, 2, 2] - t[f, 0, 2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        total += np.sqrt(x * x + y * y + z * z) / 2
        sums[f] = total
    return sums
