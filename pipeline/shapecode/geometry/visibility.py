"""Which points of a surface can be seen from outside."""

import numpy as np

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.rendering import visible_faces
from shapecode.geometry.shading import pixels_of
from shapecode.support.types import Array

VIEWS, SIZE = 32, 384
DEPTH_SLACK = 1.5  # in pixels


def sightings(points: Array, triangles: Array) -> tuple[Array, Array]:
    """Directions (VIEWS, 3) all round, and whether each point shows from each (VIEWS, N)."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    points, triangles = points - centre, triangles - centre
    radius = 1.02 * np.linalg.norm(points, axis=1).max()
    heights = np.degrees(np.arcsin(np.linspace(-1, 1, 2 * VIEWS + 1)[1::2]))
    cameras = [camera_axes(137.5 * turn, height) for turn, height in enumerate(heights)]
    seen = []
    for camera in cameras:
        faces, nearness = visible_faces(triangles, camera, radius, SIZE)
        columns, rows = pixels_of(points, camera, radius, SIZE).round().astype(int).T
        behind = nearness[rows, columns] - points @ camera[2]
        seen.append((faces[rows, columns] < 0) | (behind < DEPTH_SLACK * 2 * radius / SIZE))
    return np.array(cameras)[:, 2], np.array(seen)
