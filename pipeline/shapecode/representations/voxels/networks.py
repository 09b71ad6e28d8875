"""Voxels (B, R, R, R): their distance, a cross-entropy of logits, and the dense decoder."""

from torch import Generator, Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from shapecode.representations.layers import (
    COARSEST,
    Blend,
    Subdivide,
    from_code,
)
from shapecode.representations.warping import warp_grids
from shapecode.support.types import Json

# Under a half, as a thin part's probability is spread over the cells it might be in.
OCCUPIED = 0.35


class Decoder(nn.Module):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            from_code(code_size, width, 2 * width * COARSEST**3),
            nn.Unflatten(1, (COARSEST, COARSEST, COARSEST, 2 * width)),
            Subdivide(3, 2 * width, width, 2),
            Blend(3, width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            Subdivide(3, 2 * width, 1, raster["resolution"] // (2 * COARSEST)),
        )

    def forward(self, codes: Tensor) -> Tensor:
        # Most cells are empty and most logits large. Starting that way saves many steps.
        return 4 * self.layers(codes).squeeze(-1) - 3


def from_raster(raster: Tensor) -> Tensor:
    """Booleans (B, R, R, R) as zeros and ones."""
    return raster.float()


def augment(raster: Tensor, stretch: float, rng: Generator) -> Tensor:
    """The grids (B, R, R, R), stretched and shifted at random."""
    return warp_grids(raster, 3, stretch, rng)


def to_raster(logits: Tensor) -> Tensor:
    """Logits (B, R, R, R) as booleans."""
    return logits.sigmoid() > OCCUPIED


def distance(logits: Tensor, voxels: Tensor) -> Tensor:
    """The mean cross-entropy of logits against voxels, both (B, R, R, R)."""
    return binary_cross_entropy_with_logits(logits, voxels)
