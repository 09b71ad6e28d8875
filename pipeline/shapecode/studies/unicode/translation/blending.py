"""Blends that stay solid shapes.

On the straight line between two grid codes one shape fades into the other, and the middle can fall
into pieces. A point decoder must put its points somewhere, though. So the line's code is decoded to
a cloud and encoded again, and its cells move towards that code, which is a real shape's.
"""

from shapecode.representations.grid_code import CELLS, local_channels
from shapecode.representations.points.grid import Encoder
from shapecode.support.types import Array
from shapecode.training.frozen import FrozenModel
from shapecode.training.model import ShapeUnicode

PULL = 0.5  # at the middle, falling to 0 at the ends; more makes blends swell


def cloud_name(model: ShapeUnicode) -> str | None:
    """The representation that the grid's encoder of points reads, if the model has that."""
    return next((n for n, one in model.encoders.items() if type(one.body) is Encoder), None)


def blend(
    frozen: FrozenModel, first: Array, second: Array, shares: Array | float, settle: bool
) -> Array:
    """The codes at `shares` (B, 1) of the way. Only codes that all representations share settle."""
    codes = (first + shares * (second - first)).astype("float32")
    if settle and (name := cloud_name(frozen.model)):
        again = frozen.encode(name, frozen.decode(name, codes))
        local = CELLS * local_channels(codes.shape[1])
        codes[:, :local] += 4 * PULL * shares * (1 - shares) * (again - codes)[:, :local]
    return codes
