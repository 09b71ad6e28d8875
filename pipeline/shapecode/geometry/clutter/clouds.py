"""The object in a cloud of any size, without the points that fly around it."""

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.spatial import KDTree

from shapecode.geometry.clutter import Found
from shapecode.geometry.clutter.floor import find_floor
from shapecode.geometry.clutter.specks import core_box, in_body
from shapecode.support.types import Array

# A larger cloud is judged by this many points, and by those that lie outside their box.
SAMPLE, OUTERMOST = 30_000, 2_000
MIN_POINTS = 64  # among fewer, nothing can be called an outlier
MAX_COORDINATE = 1e30  # some scanners write the largest float for a miss
BLOCK, CELLS = 2**18, 64


def cloud_object(
    points: Array, keep_clutter: bool = False, valid: Array | None = None
) -> Found[Array]:
    """Its shape is the object's points, or a sample of them with the same box.

    Only the points (N, 3) that `valid` (N,) marks count; by default, those of `valid_points`.
    """
    kept = valid_points(points, keep_clutter) if valid is None else valid
    left_out = {"invalid points": len(kept) - int(kept.sum())}
    rows = _sample(points, kept)
    if len(rows) < MIN_POINTS or keep_clutter:
        return Found(points[rows].astype(float), kept, _filled(left_out))
    ours = _connected(sample := points[rows].astype(float), untidy=False)
    if floor := find_floor(sample[ours]):
        on_floor = kept & ~floor.is_above(points)
        kept, left_out["points of a floor or table"] = kept & ~on_floor, int(on_floor.sum())
        rows = _sample(points, kept)
        ours = _connected(sample := points[rows].astype(float), untidy=True)
    before = int(kept.sum())
    if len(rows) < before and not ours.all():
        kept &= _near(points, sample[ours])
    kept[rows] = ours
    left_out["stray points"] = before - int(kept.sum())
    return Found(sample[ours], kept, _filled(left_out))


def _filled(counts: dict[str, int]) -> dict[str, int]:
    return {kind: count for kind, count in counts.items() if count}


def valid_points(points: Array, keep_zeros: bool) -> Array:
    """A depth camera marks the pixels that it missed with NaN or with zeros."""
    x, y, z = points.T
    with np.errstate(all="ignore"):
        valid = np.abs(x) + np.abs(y) + np.abs(z) < np.float64(MAX_COORDINATE)
    zero = (x == 0) & (y == 0) & (z == 0)
    if not keep_zeros and (count := zero.sum()) > 1:
        # A mesh's corners may be listed many times over, the origin among them.
        others = points[:SAMPLE][(valid & ~zero)[:SAMPLE]]
        if count > np.unique(others, axis=0, return_counts=True)[1].max(initial=0):
            return valid & ~zero
    return valid


def _sample(points: Array, valid: Array) -> Array:
    rows = np.flatnonzero(valid)
    if len(rows) <= SAMPLE:
        return rows
    rng = np.random.default_rng(0)
    chosen = rng.choice(rows, SAMPLE, replace=False, shuffle=False)
    outside = np.zeros(len(points), bool)
    for column, drawn in zip(points.T, points[chosen].T, strict=True):
        outside |= (column < drawn.min()) | (column > drawn.max())
    beyond = np.flatnonzero(outside & valid)
    ends = [beyond[end(points[beyond], axis=0)] for end in (np.argmin, np.argmax) if len(beyond)]
    return np.unique(np.concatenate([chosen, rng.permutation(beyond)[:OUTERMOST], *ends]))


def _connected(points: Array, untidy: bool) -> Array:
    """Neither flying, nor in a far speck."""
    kept = ~flying(points, untidy)
    kept[kept] = in_body(rest := points[kept], rest, core_box(rest))
    return kept


def _near(points: Array, sample: Array) -> Array:
    """Whether each point lies in or beside a cell that holds one of the sample."""
    side = np.ptp(sample, axis=0).max() / CELLS
    corner, grid = sample.min(axis=0) - 2 * side, np.zeros((CELLS + 5,) * 3, bool)

    def cells(some: Array) -> tuple[Array, ...]:
        return tuple(np.nan_to_num((some - corner) / side).clip(0, CELLS + 4).astype(np.intp).T)

    grid[cells(sample)] = True
    grid = binary_dilation(grid, np.ones((3, 3, 3)))
    blocks = range(0, len(points), BLOCK)
    return np.concatenate([grid[cells(points[start : start + BLOCK])] for start in blocks])


NEIGHBOURS = 8
# Distances to the farthest neighbour and to the nearest, in medians of the first.
SPARSE, ALONE = 2.2, 1.0
FAR, OUTSIDE = 0.5, 0.1  # from the body's box, as shares of its longest side
MIN_SWARM = 8
THIN, MAX_GAP = 0.12, 2.5


def flying(points: Array, untidy: bool = False) -> Array:
    """Which of the points (N, 3) fly.

    A clean cloud has sparse parts too. So none is named unless the cloud is known to be `untidy`,
    or a point lies far off, or a swarm surrounds the body.
    """
    distinct, copy_of = np.unique(points, axis=0, return_inverse=True)
    if len(distinct) <= 4 * NEIGHBOURS:
        return np.zeros(len(points), bool)
    distances, near = KDTree(distinct).query(distinct, NEIGHBOURS + 1)
    spacing = np.median(distances[:, -1])
    loose = (distances[:, -1] > SPARSE * spacing) | (distances[:, 1] > ALONE * spacing)
    offsets = distinct[near[loose, 1:]] - distinct[loose, None]
    orderly = np.zeros(len(distinct), bool)
    orderly[loose] = _on_a_sheet(offsets) | _on_a_line(offsets[:, :3])
    surely = loose & ~orderly
    # Points line up by chance too, but then their neighbours do not, or are far away.
    orderly &= distances[:, 1] < MAX_GAP * spacing
    for _ in range(3):
        orderly &= (orderly | ~loose)[near[:, 1:4]].sum(axis=1) >= 2
    likely = loose & ~orderly
    beyond = _beyond(distinct, surely)
    far_off = (beyond > FAR).any()
    swarm = _is_swarm(beyond, 4) or _is_swarm(_beyond(distinct, likely), 6)
    return likely[copy_of] & (untidy or far_off or swarm)


def _beyond(points: Array, loose: Array) -> Array:
    """(loose, 6): how far they lie past each side of the others' box, over its longest side."""
    low, high = points[~loose].min(axis=0), points[~loose].max(axis=0)
    return np.hstack([low - points[loose], points[loose] - high]) / (high - low).max()


def _is_swarm(beyond: Array, sides: int) -> bool:
    outside = beyond > OUTSIDE
    return bool(outside.any(axis=1).sum() >= MIN_SWARM and outside.any(axis=0).sum() >= sides)


def _on_a_sheet(offsets: Array) -> Array:
    """Whether a point's neighbours, at `offsets` (N, K, 3), surround it in one plane with it."""
    spreads = np.linalg.svd(offsets, compute_uv=False)
    centred = np.linalg.norm(offsets.mean(axis=1), axis=1) < 0.8 * spreads[:, 0] / NEIGHBOURS**0.5
    return centred & (spreads[:, 2] < THIN * spreads[:, 1])


def _on_a_line(offsets: Array) -> Array:
    """As on an antenna. A patch that is seen from afar lies in one direction too, but is short."""
    _, spreads, axes = np.linalg.svd(offsets, full_matrices=False)
    along = np.einsum("nkx,nx->nk", offsets, axes[:, 0])
    return (spreads[:, 1] < THIN * spreads[:, 0]) & (
        np.ptp(along, axis=1) > 0.4 * np.abs(along).max(axis=1)
    )
