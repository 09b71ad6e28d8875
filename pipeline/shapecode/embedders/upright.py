"""Which of a shape's six sides is its top: a linear score on how it would stand and look."""

import numpy as np
from scipy.spatial import KDTree

from shapecode.embedders.normalised import Normalised
from shapecode.embedders.rendering import WAYS_UP
from shapecode.support.types import Array

LAYERS, FOOT, MIRRORED_POINTS = 7, 0.05, 256
_ANGLES = np.arange(8) * np.pi / 8
AROUND = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def upright_features(surface: Normalised) -> Array:
    """(6, features), for the ways up in the order of the pictures."""
    points, normals = surface.points @ surface.axes.T, surface.normals @ surface.axes.T
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    tree, some = KDTree(points), points[:MIRRORED_POINTS]
    lopsided = np.log([tree.query(some * flip)[0].mean() + 0.01 for flip in 1 - 2 * np.eye(3)])
    return np.stack(
        [
            _standing_features(points @ turn.T, normals @ turn[1], np.abs(turn) @ lopsided)
            for turn in WAYS_UP[::2]
        ]
    )


def _standing_features(points: Array, tilts: Array, lopsided: Array) -> Array:
    """Things rest on a wide base, have their level faces high up, and a mirror plane upright."""
    height = np.ptp(points[:, 1]) + 1e-9
    heights, plan = points[:, 1] / height + 0.5, points[:, ::2] @ AROUND
    layers = (heights * LAYERS).astype(int).clip(0, LAYERS - 1)
    shares = [np.bincount(layers, weights, LAYERS) / len(points) for weights in (None, tilts**8)]
    widths = np.ptp(plan, axis=0) + 1e-9
    ends = [
        np.ptp(plan[chosen], axis=0) / widths
        for chosen in (heights <= heights.min() + FOOT, heights >= heights.max() - FOOT)
    ]
    return np.r_[
        np.sqrt(shares).ravel(),
        np.min(ends, axis=1),
        np.mean(ends, axis=1),
        lopsided[1] - lopsided.min(),
        np.tanh(4 * (lopsided[1] - lopsided[::2].min())),
        np.log(height / widths.mean()).clip(-2, 2) ** [1, 2],
    ]


def upright_inputs(views: Array, standing: Array) -> Array:
    """(6, features): what each way up looks like, beside its stance, against the others'."""
    both = np.c_[views.reshape(6, 2, -1).mean(axis=1), standing]
    return both - both.mean(axis=0)
