"""Lit pictures of triangles on white."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.mesh import unit_normals
from shapecode.geometry.rendering import shrink, visible_faces
from shapecode.support.types import Array

CAMERA = camera_axes(azimuth=30, elevation=22)
LIGHT = np.array([-0.35, 0.65, 0.675])  # in the camera's axes: above and to the left
HALF_WIDTH = 0.72
SIZE = 320


def shaded(
    triangles: Array,
    colours: ArrayLike,
    camera: Array = CAMERA,
    half_width: float = HALF_WIDTH,
    size: int = SIZE,
) -> Array:
    """A picture (size, size, 3). `colours` is one RGB triple, or one for each triangle."""
    faces, nearness = visible_faces(triangles, camera, half_width, 2 * size)
    seen = faces >= 0
    picture = np.ones((*faces.shape, 3))
    if seen.any():
        normals = unit_normals(triangles) @ camera.T
        light = 0.45 + 0.62 * np.maximum(np.sign(normals[:, 2]) * (normals @ LIGHT), 0)
        lit = light[:, None] * colours
        picture[seen] = lit[faces[seen]] * _openness(nearness, seen)[:, None]
    return shrink(picture, 2).clip(0, 1)


def pixels_of(
    points: Array, camera: Array = CAMERA, half_width: float = HALF_WIDTH, size: int = SIZE
) -> Array:
    """Where points fall in the picture that `shaded` draws, as (column, row)."""
    return points @ camera[:2].T * [1, -1] * size / (2 * half_width) + (size - 1) / 2


def _openness(nearness: Array, seen: Array) -> Array:
    """Darken what lies behind its surroundings, a cheap stand-in for ambient occlusion."""
    # So wide a blur loses nothing on a coarser grid.
    layers = shrink(np.stack([np.where(seen, nearness, 0), seen], axis=2), 2)
    total, weight = np.moveaxis(
        gaussian_filter(layers, len(layers) / 60, axes=(0, 1), truncate=3), 2, 0
    )
    rows, columns = np.nonzero(seen)
    around = (total / np.maximum(weight, 1e-9))[rows // 2, columns // 2]
    return 1 - np.clip(2.5 * (around - nearness[seen]), 0, 0.4)
