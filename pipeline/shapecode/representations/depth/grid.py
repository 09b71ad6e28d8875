"""A depth view to the grid code, by the same network as for points."""

from torch import Tensor

from shapecode.representations.points.grid import Encoder

__all__ = ["Encoder", "from_raster"]


def from_raster(views: Tensor) -> Tensor:
    """Each raster's first view (B, N, 3)."""
    return views[:, 0].float()
