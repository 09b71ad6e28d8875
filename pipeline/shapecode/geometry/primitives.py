"""Simple closed solids, as (vertices, triangles) wound outwards."""

import numpy as np
from numpy.typing import ArrayLike

from shapecode.support.types import Array

Part = tuple[Array, Array]


def loft(rings: Array) -> Part:
    """Skin a stack of rings (R, S, 3) and cap both ends."""
    count, sides, _ = rings.shape
    here = np.arange(count * sides).reshape(count, sides)
    beside = np.roll(here, -1, axis=1)
    start, end = np.full(sides, count * sides), np.full(sides, count * sides + 1)
    corners = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (start, beside[0], here[0]),
        (end, here[-1], beside[-1]),
    ]
    faces = np.concatenate([np.stack(three, axis=-1).reshape(-1, 3) for three in corners])
    vertices = np.vstack([*rings, rings[0].mean(axis=0), rings[-1].mean(axis=0)])
    inside_out = np.linalg.det(vertices[faces]).sum() < 0
    return vertices, faces[:, ::-1] if inside_out else faces


def beam(start: ArrayLike, end: ArrayLike, size: ArrayLike, end_size: ArrayLike = ()) -> Part:
    """A box between two rectangles, each given by its centre and its xyz size with one zero."""
    corners = np.zeros((4, 3))
    corners[:, np.flatnonzero(size)] = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    far = end_size if np.size(end_size) else size
    return loft(
        np.stack(
            [np.add(start, np.multiply(corners, size)), np.add(end, np.multiply(corners, far))]
        )
    )


def box(centre: ArrayLike, size: ArrayLike) -> Part:
    """An axis-aligned box with this centre (3,) and these sides (3,)."""
    half_height = np.multiply(size, (0, 0.5, 0))
    return beam(
        np.subtract(centre, half_height), np.add(centre, half_height), np.multiply(size, (1, 0, 1))
    )


def lathe(
    start: ArrayLike, end: ArrayLike, profile: list[tuple[float, float]], sides: int = 16
) -> Part:
    """Turn (share of the way from start to end, radius) pairs about that line."""
    axis = np.subtract(end, start)
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    plane = np.stack([across, np.cross(axis, across)])
    plane /= np.linalg.norm(plane, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1) @ plane
    return loft(
        np.stack([np.add(start, share * axis + radius * circle) for share, radius in profile])
    )


def rod(start: ArrayLike, end: ArrayLike, radius: float) -> Part:
    """A cylinder between two points (3,)."""
    return lathe(start, end, [(0, radius), (1, radius)])


def ellipsoid(centre: ArrayLike, radii: ArrayLike, sides: int = 16) -> Part:
    """An ellipsoid with one radius, or one for each axis."""
    angles = np.linspace(0, np.pi, sides // 2 + 2)[1:-1]
    profile = list(zip(np.cos(angles), np.sin(angles), strict=True))
    vertices, faces = lathe((0, 0, 0), (0, 1, 0), profile, sides)
    return np.add(centre, vertices * radii), faces


def join(solids: list[Part]) -> Part:
    """The solids as one mesh. They may overlap."""
    offsets = np.cumsum([0] + [len(vertices) for vertices, _ in solids])
    faces = [faces + offset for (_, faces), offset in zip(solids, offsets, strict=False)]
    return np.concatenate([vertices for vertices, _ in solids]), np.concatenate(faces)
