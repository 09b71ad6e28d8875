"""A small picture of each shape, standing upright."""

import io

import numpy as np
from PIL import Image

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.frame import AXES, upright_rotation
from shapecode.library.computing import Work
from shapecode.library.drawing import picture, redrawn
from shapecode.library.options import Options
from shapecode.library.solid import Solid
from shapecode.representations.given import Given
from shapecode.support.types import Array

SIDE, QUALITY = 128, 55
CAMERA = camera_axes(azimuth=35, elevation=22)
FEWEST_VOTES, LEAD, AGREEING = 10, 2, 0.4  # shapes; times the next axis's share; share
DRAWING = Work("draw", "thumbnail 1", f"{__name__}:thumbnail", (), 60, tells=False)


def thumbnail(given: Given, rotation: list[list[float]], options: Options) -> bytes:
    """WebP."""
    if given.has_surface:
        grey = picture(Solid.of(given), CAMERA @ rotation, SIDE)
    else:
        grey = redrawn(given.data[0], SIDE)
    Image.fromarray(grey).save(file := io.BytesIO(), "webp", quality=QUALITY)
    return file.getvalue()


def standing(records: Array, up: str | None) -> Array:
    """Rotations (N, 3, 3). One shape's guess may be wrong, so an axis that many share wins."""
    guesses = records["upright"].astype(float)
    shares = {name: np.mean(guesses[:, 1] @ axis > 0.95) for name, axis in AXES.items()}
    second, first = sorted(shares.values())[-2:]
    if not up and (len(guesses) < FEWEST_VOTES or first < max(AGREEING, LEAD * second)):
        return guesses
    common = upright_rotation(up or max(shares, key=shares.__getitem__))
    return np.broadcast_to(common, guesses.shape)
