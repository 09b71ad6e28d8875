"""How far a keypoint lands from its twin when carried to another shape."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from shapecode.support.types import Array

THRESHOLDS = np.linspace(0, 0.25, 26)


def transfer_errors(
    of_keypoints: Array, of_points: Array, keypoints: Array, points: Array
) -> tuple[Array, Array]:
    """Errors (E,) over the target's box diagonal, and the source and target (E, 2) of each.

    They are of all ordered pairs, and of the keypoints that both shapes have.
    `of_keypoints` (S, K, D) and `of_points` (S, N, D) are descriptors. A keypoint goes to the
    target's point with the nearest one. Absent `keypoints` (S, K, 3) are NaN.
    """
    errors, ends = [], []
    for target, truth in enumerate(keypoints):
        shared = np.isfinite(keypoints[..., 0] + truth[:, 0])
        shared[target] = False
        if shared.any():
            found = points[
                target, pairwise_distances_argmin(of_keypoints[shared], of_points[target])
            ]
            diagonal = np.linalg.norm(np.ptp(points[target], axis=0))
            errors.append(np.linalg.norm(found - truth[np.nonzero(shared)[1]], axis=1) / diagonal)
            ends.append(np.c_[np.nonzero(shared)[0], np.full(len(found), target)])
    return np.concatenate(errors), np.concatenate(ends)


def errors_by_shape(errors: Array, ends: Array, count: int) -> Array:
    """A value (count,) for each shape, whose mean and standard error are those of the mean error.

    Pairs that share a shape are not independent, so each shape gets its influence on the mean.
    """
    excess = np.bincount(ends.ravel(), np.repeat(errors - errors.mean(), 2), count)
    return errors.mean() + count * excess / len(errors)
