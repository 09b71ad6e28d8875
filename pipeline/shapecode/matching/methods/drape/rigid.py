"""Starting poses for shapes that hardly bend, such as bones, whose geodesics tell little."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from shapecode.geometry.arap import Cells, Pose, kabsch_rotations
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.neighbours import mutual_nearest
from shapecode.support.types import Array

# The 24 turns between principal axes, each with spins about the longest, as a shaft is round.
SPINS = Rotation.from_rotvec(np.outer(np.radians([0, 30, 60]), [1, 0, 0])).as_matrix()
TURNS = (SPINS[:, None] @ AXIS_ROTATIONS).reshape(-1, 3, 3)
# For each round: how many poses go on, with how many points, for how many steps.
ROUNDS = ((len(TURNS), 100, 4), (12, 300, 8), (3, 600, 12))


class RigidFit(NamedTuple):
    pose: Pose
    gap: float  # the mean distance between the surfaces, along their normals


def rigid_fit(moving: Cells, fixed: Cells) -> RigidFit:
    """The best similarity by ICP from many starts. The first few cells must be an even sample."""
    (ours, our_axes), (theirs, their_axes) = map(_principal, (moving, fixed))
    rotations = their_axes.T @ TURNS @ our_axes
    size = np.sqrt(np.square(theirs).sum(axis=1).mean() / np.square(ours).sum(axis=1).mean())
    ours, shifts = size * ours, np.zeros((len(rotations), 1, 3))
    for count, points, steps in ROUNDS:
        rotations, shifts, a, b = rotations[:count], shifts[:count], ours[:points], theirs[:points]
        for _ in range(steps):
            moved = a @ rotations.mT + shifts
            forward, backward = mutual_nearest(moved, np.broadcast_to(b, (count, *b.shape)))
            starts = np.concatenate([np.broadcast_to(a, moved.shape), a[backward]], axis=1)
            ends = np.concatenate([b[forward], np.broadcast_to(b, (count, *b.shape))], axis=1)
            gaps = np.linalg.norm(starts @ rotations.mT + shifts - ends, axis=2).mean(axis=1)
            here, there = starts.mean(axis=1, keepdims=True), ends.mean(axis=1, keepdims=True)
            rotations = kabsch_rotations((ends - there).mT @ (starts - here))
            shifts = there - here @ rotations.mT
        rotations, shifts = rotations[order := gaps.argsort()], shifts[order]
    placed = ours @ rotations[0].T + shifts[0] + (fixed.points - theirs)[0]
    return RigidFit(Pose(placed, np.tile(rotations[0], (len(placed), 1, 1))), float(gaps.min()))


def _principal(cells: Cells) -> tuple[Array, Array]:
    """The centred points, and a rotation whose rows are their axes, the longest first."""
    centred = cells.points - np.average(cells.points, axis=0, weights=cells.areas)
    axes = np.linalg.eigh((cells.areas * centred.T) @ centred)[1].T[::-1]
    return centred, axes * np.linalg.det(axes)
