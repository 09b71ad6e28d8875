"""Small pieces that lie far from all the rest, among boxes or in a voxel grid."""

import numpy as np

from shapecode.geometry.clutter import Found
from shapecode.support.types import Array

MAX_SHARE = 0.03  # on any one side; a larger piece belongs to the shape, wherever it lies
TOUCHING, FAR = 0.1, 0.5  # gaps, as shares of the body's longest side
MAX_ROUNDS = 200


def core_box(sample: Array) -> Array:
    """The box (2, 3) of points (N, 3), without the outermost few on each side."""
    skipped = int(MAX_SHARE * len(sample))
    return np.sort(sample, axis=0)[[skipped, -1 - skipped]]


def may_have_specks(box: Array, core: Array) -> bool:
    """Whether the box (2, 3) of everything reaches far beyond that of the bulk."""
    return bool(np.abs(box - core).max() > FAR * np.ptp(core, axis=0).max() > 0)


def in_body(lows: Array, highs: Array, core: Array) -> Array:
    """Which boxes (N, 3), of faces or points, can be reached from the core without a long jump.

    The body first takes all that nearly touches it, such as a thin pole, and that gives its size.
    """
    low, high = core
    reached = np.zeros(len(lows), bool)
    for share in (TOUCHING, FAR):
        gap = share * (high - low).max()
        for _ in range(MAX_ROUNDS):
            rest = np.flatnonzero(~reached)
            near = rest[((lows[rest] <= high + gap) & (highs[rest] >= low - gap)).all(axis=1)]
            if not len(near):
                break
            reached[near] = True
            low, high = (
                np.minimum(low, lows[near].min(axis=0)),
                np.maximum(high, highs[near].max(axis=0)),
            )
            gap = max(gap, TOUCHING * (high - low).max())
    return reached


def grid_object(grid: Array) -> Found[Array]:
    """Booleans (X, Y, Z) without far specks, and what was left out."""
    counts = [grid.sum(axis=others).cumsum() for others in ((1, 2), (0, 2), (0, 1))]
    box, core = (
        np.transpose(
            [one.searchsorted([share * one[-1] + 1e-9, (1 - share) * one[-1]]) for one in counts]
        )
        for share in (0, MAX_SHARE)
    )
    if not may_have_specks(box, core):
        return Found(grid, None, {})
    outer = grid.copy()
    outer[tuple(map(slice, core[0], core[1] + 1))] = False
    cells = np.argwhere(outer)
    stray = cells[~in_body(cells - 1, cells + 1, core)]
    (cleaned := grid.copy())[tuple(stray.T)] = False
    return Found(cleaned, None, {"stray voxels": len(stray)} if len(stray) else {})
