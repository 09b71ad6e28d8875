"""A user's depth view: a cloud (N, 3) that shows one side of a shape."""

from shapecode.representations.points import files
from shapecode.shape import Shape
from shapecode.support.types import Array, Json


def could_be(shape: Shape) -> bool:
    """Whether `fit` takes the shape's data."""
    return shape.kind == "points"


def is_one(shape: Shape) -> bool:
    """Whether it should be read as a depth view, when the user has not said."""
    return could_be(shape) and shape.is_depth_view


def fit(points: Array, rotation: Array, settings: Json) -> Array:
    """(1, count, 3)."""
    return files.fit(points, rotation, settings)[None]
