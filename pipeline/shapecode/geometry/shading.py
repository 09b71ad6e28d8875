"""Lit pictures of triangles and of clouds, on white, and which points can be seen at all."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.mesh import unit_normals
from shapecode.geometry.primitives import ellipsoid
from shapecode.geometry.rendering import shrink, visible_faces
from shapecode.support.types import Array

CAMERA = camera_axes(azimuth=30, elevation=22)
LIGHT = np.array([-0.35, 0.65, 0.675])  # in the camera's axes: above and to the left
HALF_WIDTH = 0.72
SIZE = 320
VIEWS, SIGHT_SIZE = 32, 384
DEPTH_SLACK = 1.5  # in pixels


def shaded(
    triangles: Array,
    colours: ArrayLike,
    camera: Array = CAMERA,
    half_width: float = HALF_WIDTH,
    size: int = SIZE,
) -> Array:
    """A picture (size, size, 3). `colours` is one RGB triple, or one for each triangle."""
    faces, depth = visible_faces(triangles, camera, half_width, 2 * size)
    seen = faces >= 0
    picture = np.ones((*faces.shape, 3))
    if seen.any():
        normals = unit_normals(triangles) @ camera.T
        light = 0.45 + 0.62 * np.maximum(np.sign(normals[:, 2]) * (normals @ LIGHT), 0)
        lit = light[:, None] * colours
        picture[seen] = lit[faces[seen]] * _openness(depth, seen)[:, None]
    return shrink(picture, 2).clip(0, 1)


def pixels_of(
    points: Array, camera: Array = CAMERA, half_width: float = HALF_WIDTH, size: int = SIZE
) -> Array:
    """Where points fall in the picture that `shaded` draws, as (column, row)."""
    return points @ camera[:2].T * [1, -1] * size / (2 * half_width) + (size - 1) / 2


def _openness(depth: Array, seen: Array) -> Array:
    """Darken what lies behind its surroundings, a cheap stand-in for ambient occlusion."""
    # So wide a blur loses nothing on a coarser grid.
    layers = shrink(np.stack([np.where(seen, depth, 0), seen], axis=2), 2)
    total, weight = np.moveaxis(
        gaussian_filter(layers, len(layers) / 60, axes=(0, 1), truncate=3), 2, 0
    )
    rows, columns = np.nonzero(seen)
    around = (total / np.maximum(weight, 1e-9))[rows // 2, columns // 2]
    return 1 - np.clip(2.5 * (around - depth[seen]), 0, 0.4)


def draw_balls(points: Array, colours: ArrayLike) -> Array:
    """An RGB picture. `colours` is one (3,) for all, or (N, 3)."""
    vertices, faces = ellipsoid((0, 0, 0), 0.6 / np.sqrt(len(points)), sides=10)
    balls = (points[:, None, None] + vertices[faces]).reshape(-1, 3, 3)
    return shaded(balls, np.broadcast_to(colours, points.shape).repeat(len(faces), axis=0))


def sightings(points: Array, triangles: Array) -> tuple[Array, Array]:
    """Directions (VIEWS, 3) all round, and whether each point shows from each (VIEWS, N)."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    points, triangles = points - centre, triangles - centre
    radius = 1.02 * np.linalg.norm(points, axis=1).max()
    heights = np.degrees(np.arcsin(np.linspace(-1, 1, 2 * VIEWS + 1)[1::2]))
    cameras = [camera_axes(137.5 * turn, height) for turn, height in enumerate(heights)]
    seen = []
    for camera in cameras:
        faces, depth = visible_faces(triangles, camera, radius, SIGHT_SIZE)
        columns, rows = pixels_of(points, camera, radius, SIGHT_SIZE).round().astype(int).T
        behind = depth[rows, columns] - points @ camera[2]
        seen.append((faces[rows, columns] < 0) | (behind < DEPTH_SLACK * 2 * radius / SIGHT_SIZE))
    return np.array(cameras)[:, 2], np.array(seen)
