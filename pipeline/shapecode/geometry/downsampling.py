"""Fewer points of a cloud, and fewer cells of a voxel grid."""

from typing import Any

import numpy as np

from shapecode.support.types import Array

CELLS = 96  # along the cloud's longest side; one point in each goes first
MAX_SIDE, CELLS_AT_ONCE = 256, 2**24


def thinned(points: Array, count: int) -> Array:
    """`count` points in random order, some of them repeated if there are too few."""
    points = np.random.default_rng(0).permutation(points)
    if len(points) > count:
        scaled = (points - points.min(axis=0)) * CELLS / np.ptp(points, axis=0).max()
        cells = scaled.astype(np.int64) @ (CELLS + 1) ** np.arange(3)
        later = np.ones(len(points), bool)
        later[np.unique(cells, return_index=True)[1]] = False
        points = points[np.argsort(later, kind="stable")]
    return np.resize(points, (count, 3))


def occupied(grid: Any) -> Array:
    """Booleans, from anything with a `shape` that can be sliced along x.

    One over MAX_SIDE is cropped, and then a cell stands for a cube of old ones if any is occupied.
    """
    if max(grid.shape) <= MAX_SIDE:
        return grid[:] > 0.5
    used = [np.zeros(side, bool) for side in grid.shape]
    step = CELLS_AT_ONCE // (grid.shape[1] * grid.shape[2]) + 1
    for start in range(0, grid.shape[0], step):
        slab = _booleans(grid[start : start + step])
        used[0][start : start + step], across = slab.any(axis=(1, 2)), slab.max(axis=0)
        used[1] |= across.any(axis=1)
        used[2] |= across.any(axis=0)
    if not used[0].any():
        return np.zeros((1, 1, 1), bool)
    x, y, z = (slice(*np.flatnonzero(cells)[[0, -1]] + [0, 1]) for cells in used)
    factor = -(-max(span.stop - span.start for span in (x, y, z)) // MAX_SIDE)
    layers = []
    for start in range(x.start, x.stop, factor):
        layer = _booleans(grid[start : start + factor]).max(axis=0)[y, z]
        for axis in (0, 1):
            layer = np.logical_or.reduceat(layer, np.arange(0, layer.shape[axis], factor), axis)
        layers.append(layer)
    return np.stack(layers)


def _booleans(slab: Array) -> Array:
    return slab if slab.dtype == bool else slab > 0.5
