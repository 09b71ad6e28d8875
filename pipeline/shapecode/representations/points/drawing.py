"""Points as small balls."""

from shapecode.geometry.shading import draw_balls
from shapecode.support.types import Array

BLUE = (0.36, 0.62, 0.92)


def draw(points: Array) -> Array:
    """A picture (H, W, 3) of points (N, 3)."""
    return draw_balls(points, BLUE)


def cloud(points: Array) -> Array:
    """The points (N, 3) for the explorer."""
    return points
