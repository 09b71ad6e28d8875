"""The one frame: Y up, front towards +Z, box centred on the origin, longest side 1."""

from dataclasses import replace

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array

AXES = {
    prefix + name: sign * np.eye(3)[index]
    for index, name in enumerate("xyz")
    for prefix, sign in (("", 1), ("-", -1))
}
# The front that results from tipping a shape upright by one turn; z and -y are Blender's pair.
USUAL_FRONT = {"x": "z", "-x": "z", "y": "z", "-y": "z", "z": "-y", "-z": "y"}
ANY = "any"  # in place of an axis, for shapes in mixed poses: each is turned to its own axes


def checked_axis(axis: str | None) -> str | None:
    """`axis`, if it is None or one of AXES."""
    if axis is not None and axis not in AXES:
        raise ShapecodeError(f"an axis is one of {', '.join(AXES)}, not {axis!r}")
    return axis


def axes_of(rotation: Array) -> tuple[str, str]:
    """The up and front of a source that `rotation` stands upright, to the nearest axis."""
    square = AXIS_ROTATIONS[(AXIS_ROTATIONS * rotation).sum(axis=(1, 2)).argmax()]
    up, front = (max(AXES, key=lambda name: AXES[name] @ row) for row in square[1:])
    return up, front


def upright_rotation(up: str, front: str | None = None) -> Array:
    """The rotation (3, 3), never a mirror, that takes a source's up to +Y and its front to +Z."""
    front = front or USUAL_FRONT[up]
    if AXES[up] @ AXES[front]:
        raise ShapecodeError(f"up ({up}) and front ({front}) must be different axes")
    return np.stack([np.cross(AXES[up], AXES[front]), AXES[up], AXES[front]])


# All 24, starting with no turn.
AXIS_ROTATIONS = np.stack(
    [
        upright_rotation(up, front)
        for up in ("y", "-y", "z", "-z", "x", "-x")
        for front in ("z", "-z", "x", "-x", "y", "-y")
        if up[-1] != front[-1]
    ]
)


def framed(points: Array, outline: Array, rotation: Array | None = None) -> Array:
    """`points` (..., 3), rotated, then shifted and scaled as puts `outline` (N, 3) in the frame."""
    if rotation is not None:
        points, outline = points @ rotation.T, outline @ rotation.T
    low, high = outline.min(axis=0), outline.max(axis=0)
    return (points - (low + high) / 2) / (high - low).max()


def to_frame(mesh: Mesh, rotation: Array) -> Mesh:
    """The mesh turned by `rotation` (3, 3), and then centred and scaled to the frame."""
    turned = replace(mesh, vertices=framed(mesh.vertices, mesh.bounds) @ rotation.T)
    # Only a quarter turn takes a box to a box.
    return turned if np.abs(rotation).sum() == 3 else to_frame(turned, np.eye(3))


def cloud_in_frame(points: Array) -> Array:
    """Points (N, 3), moved into the frame unless they are in it."""
    low, high = points.min(axis=0), points.max(axis=0)
    # A stored raster falls a little short of its frame's sides, and must stay as it is.
    if np.abs(points).max() <= 0.5 and (high - low).max() > 0.9 and np.abs(low + high).max() < 0.1:
        return points
    return framed(points, points)
