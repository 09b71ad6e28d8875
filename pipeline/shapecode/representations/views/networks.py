"""Views (B, V, S, S) in [0, 1]: their distance, the mean squared error, and the dense decoder."""

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import mse_loss

from shapecode.representations.layers import (
    COARSEST,
    Blend,
    Subdivide,
    from_code,
)
from shapecode.representations.warping import warp_grids
from shapecode.support.types import Json


class Decoder(nn.Module):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.size = raster["size"]
        self.coarse = from_code(code_size, width, len(raster["azimuths"]) * 2 * width * COARSEST**2)
        self.grid = (COARSEST, COARSEST, 2 * width)
        self.layers = nn.Sequential(
            Subdivide(2, 2 * width, 2 * width, 2),
            Blend(2, 2 * width),
            Subdivide(2, 2 * width, width, 2),
            Blend(2, width),
            Subdivide(2, width, 1, self.size // (4 * COARSEST)),
        )

    def forward(self, codes: Tensor) -> Tensor:
        images = self.layers(self.coarse(codes).view(-1, *self.grid))
        return images.view(len(codes), -1, self.size, self.size)


def from_raster(raster: Tensor) -> Tensor:
    """Bytes (B, V, S, S) as values from 0 to 1."""
    return raster / 255


def augment(raster: Tensor, stretch: float, rng: Generator) -> Tensor:
    """The views (B, V, S, S), stretched and shifted at random."""
    return warp_grids(raster, 2, stretch, rng)


def to_raster(views: Tensor) -> Tensor:
    """Decoded views (B, V, S, S) as bytes."""
    return (255 * views.clamp(0, 1)).round().to(torch.uint8)


def distance(decoded: Tensor, views: Tensor) -> Tensor:
    """The mean squared error between two batches of views."""
    return mse_loss(decoded, views)
