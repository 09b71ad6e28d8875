"""Axes that turn with a shape, so that it is seen from the same sides in any pose."""

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.cameras import camera_axes
from shapecode.support.types import Array

SHARPNESS = 8
SPREAD_WEIGHT = 0.5
STEPS = 12
NEIGHBOURS = 12
_QUARTERS = [camera_axes(angle, 0) for angle in (30, 60)]
# The principal axes, and those turned about each one of them.
STARTS = np.stack(
    [np.eye(3), *(np.roll(turn, shift, (0, 1)) for turn in _QUARTERS for shift in range(3))]
)


def canonical_axes(points: Array, normals: Array) -> Array:
    """A rotation (3, 3) whose rows r lie along flat faces, or else along the principal axes.

    It maximises Σ_r mean((n·r)⁸) + w (rᵀCr)², for normals n (N, 3) and the covariance C of points
    (N, 3), scaled to trace 1. Principal axes alone would tilt a chair, and spin a square table.
    """
    centred = points - points.mean(axis=0)
    spread = centred.T @ centred / np.square(centred).sum()
    frames = STARTS @ np.linalg.eigh(spread)[1].T
    for _ in range(STEPS):
        along = frames @ normals.T
        square = along * along
        pulls = SHARPNESS * (square * square * square * along) @ normals / len(normals)
        variances = (frames @ spread * frames).sum(axis=2, keepdims=True)
        gradient = pulls + 4 * SPREAD_WEIGHT * variances * (frames @ spread)
        scores = (pulls * frames).sum(axis=(1, 2)) / SHARPNESS
        scores += SPREAD_WEIGHT * np.square(variances).sum(axis=(1, 2))
        # The sum is convex, so the rotation nearest to its gradient always scores higher.
        left, _, right = np.linalg.svd(gradient + 1e-6 * frames)
        frames = left @ right
    axes = frames[scores.argmax()]
    axes = axes[np.argsort(-(axes @ spread * axes).sum(axis=1))]
    axes[:2] *= np.where(((centred @ axes[:2].T) ** 3).sum(axis=0) < 0, -1, 1)[:, None]
    return np.stack([axes[0], axes[1], np.cross(axes[0], axes[1])])


def local_planes(points: Array) -> tuple[Array, Array, Array]:
    """Of each point's neighbours: the mean (N, 3), rising deviations (N, 3), and their axes as
    columns (N, 3, 3)."""
    near = points[KDTree(points).query(points, min(NEIGHBOURS, len(points)))[1]]
    around = near - near.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(around.swapaxes(1, 2) @ around / near.shape[1])
    return near.mean(axis=1), np.sqrt(variances.clip(0)), axes
