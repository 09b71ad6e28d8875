"""Nearest neighbours between small clouds, and the nearest places on triangles.

At 1,024 points brute force beats a tree.
"""

import numba
import numpy as np

from shapecode.geometry.mesh import unit_normals
from shapecode.support.types import Array

FARTHEST = np.iinfo(np.int32).max


def mutual_nearest(first: Array, second: Array) -> tuple[Array, Array]:
    """For clouds (B, N, 3) and (B, M, 3): each point's nearest index in the other cloud.

    Distances that agree to about N parts in 2²⁴ count as a tie.
    """
    a, b = (np.ascontiguousarray(cloud.swapaxes(1, 2), np.float32) for cloud in (first, second))
    index_bits = np.int32(2 ** (max(a.shape[2], b.shape[2]) - 1).bit_length() - 1)
    in_second, in_first = _least_keys(a, b, index_bits)
    return in_second & index_bits, in_first & index_bits


@numba.njit(cache=True)
def _least_keys(a: Array, b: Array, index_bits: np.int32) -> tuple[Array, Array]:
    """A key is a squared distance with an index in its lowest bits.

    Positive floats sort as their bits do, so one integer minimum, which vectorises, finds both.
    """
    of_a = np.empty((len(a), a.shape[2]), np.int32)
    of_b = np.full((len(b), b.shape[2]), FARTHEST, np.int32)
    for cloud in range(len(a)):
        xs, ys, zs, least_of_b = b[cloud, 0], b[cloud, 1], b[cloud, 2], of_b[cloud]
        for i in range(a.shape[2]):
            x, y, z = a[cloud, 0, i], a[cloud, 1, i], a[cloud, 2, i]
            least = np.int32(FARTHEST)
            for j in range(b.shape[2]):
                dx, dy, dz = xs[j] - x, ys[j] - y, zs[j] - z
                key = np.float32(dx * dx + dy * dy + dz * dz).view(np.int32) & ~index_bits
                least = min(least, np.int32(key | j))
                least_of_b[j] = min(least_of_b[j], np.int32(key | i))
            of_a[cloud, i] = least
    return of_a, of_b


def chamfer(first: Array, second: Array) -> Array:
    """The mean distance, not squared, to the nearest point of the other cloud, both ways added."""
    in_second, in_first = mutual_nearest(first, second)
    clouds = np.arange(len(first))[:, None]
    there = np.linalg.norm(first - second[clouds, in_second], axis=2).mean(axis=1)
    back = np.linalg.norm(second - first[clouds, in_first], axis=2).mean(axis=1)
    return there + back


def chamfer_table(first: Array, second: Array) -> Array:
    """(A, B): every cloud of `first` against every cloud of `second`."""
    return np.stack(
        [chamfer(np.broadcast_to(cloud, (len(second), *cloud.shape)), second) for cloud in first]
    )


def to_triangles(points: Array, triangles: Array, limits: Array) -> Array:
    """(N,), for points (N, 3) and triangles (F, 3, 3). None is more than its limit."""
    near, faces = _in_boxes(points, triangles.min(axis=1), triangles.max(axis=1), limits).T
    gaps = nearest_on(triangles[faces], points[near]) - points[near]
    distances = np.array(limits, float)
    np.minimum.at(distances, near, np.linalg.norm(gaps, axis=1))
    return distances


def nearest_places(points: Array, triangles: Array) -> tuple[Array, Array]:
    """For a few points (N, 3): the nearest of the triangles (N,), and the place (N, 3) on it."""
    corners = triangles[:: len(triangles) // 20_000 + 1, 0]
    limits = np.array([np.linalg.norm(corners - point, axis=1).min() for point in points])
    lows, highs, found = triangles.min(axis=1), triangles.max(axis=1), []
    for point, limit in zip(points[:, None], 1.001 * limits[:, None], strict=True):
        faces = _in_boxes(point, lows, highs, limit)[:, 1]
        places = nearest_on(triangles[faces], np.broadcast_to(point, (len(faces), 3)))
        found.append((faces[best := np.linalg.norm(places - point, axis=1).argmin()], places[best]))
    return np.array([face for face, _ in found]), np.array([place for _, place in found])


def nearest_on(triangles: Array, points: Array) -> Array:
    """The place (N, 3) on each triangle (N, 3, 3) that is nearest to its own point (N, 3)."""
    corners = triangles - points[:, None]
    normals, edges = unit_normals(corners), np.roll(corners, -1, axis=1) - corners
    along = -(corners * edges).sum(axis=2) / np.square(edges).sum(axis=2).clip(1e-30)
    on_edges = corners + along.clip(0, 1)[..., None] * edges
    on_rim = on_edges[np.arange(len(points)), np.square(on_edges).sum(axis=2).argmin(axis=1)]
    over = ((np.cross(corners, edges) * normals[:, None]).sum(axis=2) > 0).all(axis=1)
    below = (corners[:, 0] * normals).sum(axis=1, keepdims=True) * normals
    return points + np.where(over[:, None], below, on_rim)


@numba.njit(cache=True)
def _in_boxes(points: Array, lows: Array, highs: Array, limits: Array) -> Array:
    """Rows of a point and a box that it is within its limit of."""
    pairs = []
    for point in range(len(points)):
        (x, y, z), far = points[point], limits[point]
        for box in range(len(lows)):
            if (
                lows[box, 0] - far <= x <= highs[box, 0] + far
                and lows[box, 1] - far <= y <= highs[box, 1] + far
                and lows[box, 2] - far <= z <= highs[box, 2] + far
            ):
                pairs.append((point, box))
    return np.array(pairs).reshape(-1, 2) if pairs else np.empty((0, 2), np.int64)
