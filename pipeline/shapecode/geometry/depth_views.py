"""What a depth camera sees of a surface, and whether a cloud is such a view."""

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.rendering import visible_faces
from shapecode.support.types import Array

PROBES, TRIED = 384, 24
DEPTH_GAP, STEEPEST = 0.12, 3  # a point is behind another by so many radii, and so steeply
MOST_HIDDEN = 0.15  # half of a closed surface's points have one in front or behind
# Turns of a camera: none, and 11° to each of six sides.
AROUND = np.stack(
    [np.eye(3), *(camera_axes(11 * np.cos(a), 11 * np.sin(a)) for a in np.arange(6) * np.pi / 3)]
)


def cameras_all_round(count: int) -> Array:
    """(count, 3, 3), evenly spread, from the top down."""
    elevations = np.degrees(np.arcsin(1 - (2 * np.arange(count) + 1) / count))
    return np.stack([camera_axes(137.508 * at, one) for at, one in enumerate(elevations)])


def seen_points(triangles: Array, camera: Array, reach: float, size: int) -> Array:
    """A point (N, 3) for each pixel that shows the triangles, which lie within `reach` of 0."""
    faces, depth = visible_faces(triangles, camera, reach, size)
    rows, columns = np.nonzero(faces >= 0)
    across = (np.stack([columns, rows], axis=1) - (size - 1) / 2) * [1, -1] * (2 * reach / size)
    return np.c_[across, depth[rows, columns]] @ camera


def hidden_share(points: Array) -> float:
    """The share of points (N, 3), in random order, that hide each other from the best viewpoint.

    That is far off in some direction, or at the origin, where a camera's own coordinates put it.
    """
    radius = np.sqrt(points.var(axis=0).sum())

    def share(seen: Array) -> float:
        tree = KDTree(seen[:, :-1], balanced_tree=False)
        apart, rows = tree.query(seen[:PROBES, :-1], [2])
        steps = np.abs(seen[rows[:, 0], -1] - seen[:PROBES, -1])
        return float(np.mean(steps > DEPTH_GAP * radius + STEEPEST * apart[:, 0]))

    cameras = cameras_all_round(2 * TRIED)[:TRIED]
    for _ in range(3):
        cameras = AROUND @ min(cameras, key=lambda camera: share(points @ camera.T))
    ranges, best = np.linalg.norm(points, axis=1, keepdims=True), share(points @ cameras[0].T)
    if np.linalg.norm(points.mean(axis=0)) < 2 * radius:  # seen from inside, any ball is one layer
        return best
    return min(best, share(np.c_[points / ranges.clip(1e-9 * radius) * ranges.mean(), ranges]))
