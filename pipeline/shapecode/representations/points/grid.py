"""Points (B, N, 3) to and from the grid code."""

import torch
from torch import Tensor, nn

from shapecode.representations.grid_code import FINE_SIDE, GridEncoder, PointFlow, cells_from_code
from shapecode.representations.layers import patches
from shapecode.representations.points.networks import augment, distance, from_raster, to_raster
from shapecode.support.types import Json

__all__ = ["Decoder", "Encoder", "augment", "distance", "from_raster", "to_raster"]
PATCH = 4


class Encoder(GridEncoder):
    """Points mark their cells in a 32³ grid.

    The marks are sparse, so a fine cell also gets their counts along each line through it. Those
    show which faces enclose it.
    """

    def __init__(self, raster: Json, width: int) -> None:
        super().__init__(PATCH**3 + 3 * PATCH**2, width)

    def fine_cells(self, points: Tensor) -> Tensor:
        side = PATCH * FINE_SIDE
        x, y, z = ((points + 0.5) * side).long().clamp(0, side - 1).unbind(dim=2)
        marks = points.new_zeros(len(points), side**3).scatter(1, (x * side + y) * side + z, 2.0)
        marks = marks.view(-1, side, side, side)
        inside = patches(marks, PATCH)
        lines = [
            patches(marks.sum(axis).sqrt() / 2, PATCH).unsqueeze(axis).expand(*inside.shape[:4], -1)
            for axis in (1, 2, 3)
        ]
        return torch.cat([inside, *lines], dim=4)


class Decoder(nn.Sequential):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__(cells_from_code(code_size, width), PointFlow(raster["count"], width))
