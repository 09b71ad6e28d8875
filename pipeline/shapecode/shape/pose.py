"""Which way up a shape is, and which way it faces. Each way to tell is a `PoseFinder`.

| finder | goes by | lives in |
| --- | --- | --- |
| `StatedAxes` | what the user or the data set says, or what `shape.collection_axes` finds | here |
| `CanonicalFrame` | flat faces and principal axes, which tell no up from down | here |
| `LearnedPose` | a model's orienter | `training.orienter` |
| `CategoryPose` | where a category's shapes have their mass | `embedders.segmentation` |
"""

from typing import NamedTuple, Protocol

import numpy as np

from shapecode.geometry.frame import (
    ANY,
    AXES,
    AXIS_ROTATIONS,
    USUAL_FRONT,
    checked_axis,
    upright_rotation,
)
from shapecode.shape import Shape
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array

UPRIGHTING = AXIS_ROTATIONS.swapaxes(1, 2)  # each undoes the turn of the same index


class Pose(NamedTuple):
    rotation: Array  # (3, 3): stands the shape upright
    weight: float = 1  # among the candidates of one shape, these sum to 1
    trust: float = 1  # the probability that its up axis is right, by the shape alone


class PoseFinder(Protocol):
    def poses(self, shape: Shape) -> list[Pose]:
        """The candidates, the likeliest first."""


class StatedAxes(NamedTuple):
    up: str
    front: str | None = None

    def poses(self, shape: Shape) -> list[Pose]:
        return [Pose(upright_rotation(self.up, self.front))]


class CanonicalFrame:
    def poses(self, shape: Shape) -> list[Pose]:
        return [Pose(shape.canonical_frame)]


def stated_pose(up: str, front: str | None) -> PoseFinder:
    """For a data set's axes, which are ANY if its shapes are in mixed poses."""
    return CanonicalFrame() if up == ANY else StatedAxes(up, front)


def allowed_rotations(up: str | None, front: str | None) -> Array:
    """(24,): which of UPRIGHTING agree with the axes that the user gave."""
    allowed = np.ones(len(UPRIGHTING), bool)
    for row, axis in ((1, up), (2, front)):
        if checked := checked_axis(axis):
            allowed &= UPRIGHTING[:, row] @ AXES[checked] > 0
    if not allowed.any():
        raise ShapecodeError(f"up ({up}) and front ({front}) must be different axes")
    return allowed


def usual_axes(trained: tuple[str, str] | None, up: str | None) -> tuple[str, str]:
    """The training files' up and front, or the usual front for another `up`."""
    if trained and trained[0] != ANY and up in (None, trained[0]):
        return trained
    return up or "y", USUAL_FRONT[up or "y"]
