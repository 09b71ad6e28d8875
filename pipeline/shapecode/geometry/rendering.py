"""An orthographic depth buffer that needs no OpenGL."""

import numba
import numpy as np

from shapecode.support.types import Array

SLACK = 1e-9  # leaves no cracks along shared edges


def visible_faces(
    triangles: Array, camera: Array, half_width: float, size: int
) -> tuple[Array, Array]:
    """For each pixel, top row first: the nearest triangle or -1, and how near it is."""
    scale = size / (2 * half_width)
    faces, depth = np.full((size, size), -1, np.int32), np.full((size, size), -np.inf)
    to_screen = camera * np.array([[scale], [-scale], [1]])
    _draw(np.ascontiguousarray(triangles, float), to_screen, faces, depth)
    return faces, depth


def shrink(image: Array, factor: int) -> Array:
    """Average squares of pixels, which smooths edges and keeps thin parts."""
    squares = [image[i::factor, j::factor] for i in range(factor) for j in range(factor)]
    return np.mean(squares, axis=0)


@numba.njit(cache=True)
def headlit(triangles: Array, faces: Array, towards: Array, ambient: float, factor: int) -> Array:
    """Shade visible faces by a light at the camera, on both sides alike, and shrink to bytes."""
    side = len(faces) // factor
    image, shades = np.zeros((side, side), np.uint8), np.full(len(triangles), -1.0)
    totals = np.empty(side)
    for row in range(side):
        totals[:] = 0
        for y in range(factor * row, factor * (row + 1)):
            if faces[y].max() < 0:
                continue
            for x in range(np.uint32(factor * side)):
                if faces[y, x] >= 0:
                    face = np.uint32(faces[y, x])
                    if shades[face] < 0:
                        shades[face] = ambient + (1 - ambient) * _facing(triangles, face, towards)
                    totals[np.uint32(x) // np.uint32(factor)] += shades[face]
        for column in range(side):
            image[row, column] = np.rint(255 * (totals[column] / factor**2))
    return image


@numba.njit(cache=True, forceinline=True)
def _facing(t: Array, f: int, towards: Array) -> float:
    ux, uy, uz = t[f, 1, 0] - t[f, 0, 0], t[f, 1, 1] - t[f, 0, 1], t[f, 1, 2] - t[f, 0, 2]
    vx, vy, vz = t[f, 2, 0] - t[f, 0, 0], t[f, 2, 1] - t[f, 0, 1], t[f, 2, 2] - t[f, 0, 2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    return abs(x * towards[0] + y * towards[1] + z * towards[2]) / np.sqrt(x * x + y * y + z * z)


@numba.njit(cache=True, forceinline=True)
def _along(t: Array, face: int, axes: Array, axis: int, offset: float) -> tuple[float, ...]:
    x, y, z = axes[axis, 0], axes[axis, 1], axes[axis, 2]
    return (
        t[face, 0, 0] * x + t[face, 0, 1] * y + t[face, 0, 2] * z + offset,
        t[face, 1, 0] * x + t[face, 1, 1] * y + t[face, 1, 2] * z + offset,
        t[face, 2, 0] * x + t[face, 2, 1] * y + t[face, 2, 2] * z + offset,
    )


@numba.njit(cache=True, forceinline=True)
def _span(start: float, slope: float, inverse: float, low: float, high: float) -> tuple[float, ...]:
    """Narrow [low, high] to where start + slope · x is not negative."""
    if slope == 0:
        return low, high if start >= -SLACK else -np.inf
    edge = -(start + SLACK) * inverse
    return (max(low, edge), high) if slope > 0 else (low, min(high, edge))


@numba.njit(cache=True, error_model="numpy")
def _draw(triangles: Array, to_screen: Array, faces: Array, depth: Array) -> None:
    """Row by row, as most of a long thin triangle's box is empty."""
    last = len(faces) - 1
    for face in range(len(triangles)):
        ay, by, cy = _along(triangles, face, to_screen, 1, last / 2)
        top, bottom = max(int(np.ceil(min(ay, by, cy))), 0), min(int(max(ay, by, cy)), last)
        if top > bottom:
            continue
        ax, bx, cx = _along(triangles, face, to_screen, 0, last / 2)
        left, right = max(np.ceil(min(ax, bx, cx)), 0.0), min(np.floor(max(ax, bx, cx)), last)
        twice_area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if left > right or abs(twice_area) < 1e-12:
            continue
        az, bz, cz = _along(triangles, face, to_screen, 2, 0.0)
        # How the weights of corners b and c change along x and y.
        b_x, b_y = (cy - ay) / twice_area, (ax - cx) / twice_area
        c_x, c_y = (ay - by) / twice_area, (bx - ax) / twice_area
        z_x = b_x * (bz - az) + c_x * (cz - az)
        per_a, per_b, per_c = -1 / (b_x + c_x), 1 / b_x, 1 / c_x
        for y in range(top, bottom + 1):
            b, c = b_y * (y - ay), c_y * (y - ay)
            low, high = _span(b, b_x, per_b, left - ax - SLACK, right - ax + SLACK)
            low, high = _span(c, c_x, per_c, low, high)
            low, high = _span(1 - b - c, -(b_x + c_x), per_a, low, high)
            if low <= high:
                start = az + b * (bz - az) + c * (cz - az)
                # Unsigned, or a test for negative indices would keep the loop from vectorising.
                row = np.uint64(y)
                for x in range(np.uint64(np.ceil(low + ax)), np.uint64(high + ax + 1)):
                    near = start + z_x * (np.int32(x) - ax)
                    if near > depth[row, x]:
                        depth[row, x], faces[row, x] = near, face
