"""The pictures that stand for a shape."""

import numpy as np

from shapecode.geometry.cameras import camera_axes
from shapecode.library.drawing import picture
from shapecode.library.solid import Solid
from shapecode.support.types import Array

CAMERA = camera_axes(azimuth=40, elevation=25)
# Each of the six ways up, from two opposite sides. Reversing any two axes gives the same twelve.
TURNS = np.array(
    [
        np.roll(np.diag(signs), shift, axis=1)
        for shift in range(3)
        for signs in ((1, 1, 1), (-1, 1, -1), (-1, -1, 1), (1, -1, -1))
    ],
    float,
)


def all_round(solid: Solid, side: int) -> list[Array]:
    """Pictures 2k and 2k + 1 have the same way up."""
    return [picture(solid, CAMERA @ turn @ solid.axes, side) for turn in TURNS]
