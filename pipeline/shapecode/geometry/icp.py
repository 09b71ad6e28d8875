"""Bend one point cloud onto another, which gives approximate correspondences with no labels."""

import numpy as np
from scipy.spatial.distance import cdist

from shapecode.support.types import Array

CONTROLS = 48
BUMP_WIDTH = 0.2
STIFFNESS = np.geomspace(0.1, 1e-4, 12)
FADES = np.linspace(1, 0.2, len(STIFFNESS)) ** 2


def nonrigid_icp(
    source: Array, target: Array, steering: int | None = None, unlike: Array | float = 0
) -> Array:
    """Non-rigid ICP for clouds in the frame: a stretch of the box, then ever softer bumps.

    Only the source's first `steering` points are matched, and the rest follow. `unlike` (steering,
    target's points) is added to their squared distances, and fades as the fit tightens.
    """
    low, extent = target.min(axis=0), np.ptp(target, axis=0)
    start = low + (source - source.min(axis=0)) * extent / np.maximum(np.ptp(source, axis=0), 1e-9)
    bumps = np.exp(-cdist(start, start[:CONTROLS], "sqeuclidean") / (2 * BUMP_WIDTH**2))
    basis = np.column_stack([bumps, start, np.ones(len(start))])
    moves = np.zeros((basis.shape[1], 3))
    for stiffness, fade in zip(STIFFNESS, FADES, strict=True):
        bent = start[:steering] + basis[:steering] @ moves
        costs = cdist(bent, target, "sqeuclidean") + fade * unlike
        # Pulls in both directions, or the source would shrink onto part of the target.
        rows = np.concatenate([np.arange(len(bent)), costs.argmin(axis=0)])
        goals = np.vstack([target[costs.argmin(axis=1)], target])
        normal = basis[rows].T @ basis[rows] + stiffness * len(rows) * np.eye(basis.shape[1])
        moves = np.linalg.solve(normal, basis[rows].T @ (goals - start[rows]))
    return start + basis @ moves
