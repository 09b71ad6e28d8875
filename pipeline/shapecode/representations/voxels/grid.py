"""Voxels (B, R, R, R) to and from the grid code. A fine cell is a patch of voxels."""

from torch import Tensor, nn

from shapecode.representations.grid_code import (
    FINE_SIDE,
    GridEncoder,
    cells_from_code,
    refine_cells,
)
from shapecode.representations.layers import Subdivide, patches
from shapecode.representations.voxels.networks import augment, distance, from_raster, to_raster
from shapecode.support.types import Json

__all__ = ["Decoder", "Encoder", "augment", "distance", "from_raster", "to_raster"]


class Encoder(GridEncoder):
    def __init__(self, raster: Json, width: int) -> None:
        self.patch = raster["resolution"] // FINE_SIDE
        super().__init__(self.patch**3, width)

    def fine_cells(self, voxels: Tensor) -> Tensor:
        return patches(voxels, self.patch)


class Decoder(nn.Module):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            cells_from_code(code_size, width),
            refine_cells(width),
            Subdivide(3, 2 * width, 1, raster["resolution"] // FINE_SIDE),
        )

    def forward(self, codes: Tensor) -> Tensor:
        # Most cells are empty and most logits large. Starting that way saves many steps.
        return self.layers(codes).squeeze(-1).mul(4).sub_(3)
