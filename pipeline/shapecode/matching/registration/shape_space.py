"""Generalised Procrustes analysis, and the principal components of its residuals."""

from typing import NamedTuple

import numpy as np

from shapecode.geometry.arap import kabsch_rotations
from shapecode.support.types import Array

MOST_ROUNDS, SETTLED = 100, 1e-12


class ShapeSpace(NamedTuple):
    """For S specimens of V vertices, with K components."""

    aligned: Array  # (S, V, 3): centred, of centroid size 1, and turned to fit the mean
    sizes: Array  # (S,): centroid sizes, in each file's units
    mean: Array  # (V, 3)
    components: Array  # (K, V, 3), each of length 1
    variances: Array  # (K,)
    scores: Array  # (S, K)


def shape_space(specimens: Array, trusted: Array, upright: Array) -> ShapeSpace:
    """Only `trusted` specimens make the mean and components. The mean stands as `upright` does."""
    centred = specimens - specimens.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(centred, axis=(1, 2))
    aligned, upright = centred / sizes[:, None, None], upright - upright.mean(axis=0)
    mean = upright
    for _ in range(MOST_ROUNDS):
        aligned = aligned @ kabsch_rotations(aligned.mT @ mean)
        before, mean = mean, aligned[trusted].mean(axis=0)
        if np.square(mean - before).sum() < SETTLED:
            break
    turn = kabsch_rotations((mean.T @ upright)[None])[0]
    aligned, mean = aligned @ turn, mean @ turn
    residuals, count = (aligned - mean).reshape(len(aligned), -1), int(trusted.sum()) - 1
    _, spreads, axes = np.linalg.svd(residuals[trusted], full_matrices=False)
    axes = axes[:count]
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    variances, components = spreads[:count] ** 2 / max(count, 1), axes.reshape(-1, *mean.shape)
    return ShapeSpace(aligned, sizes, mean, components, variances, residuals @ axes.T)
