"""A wider voxel decoder, and a distance in which thin parts count for more."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, max_pool3d, pad

from shapecode.representations.layers import COARSEST, Blend, Subdivide, from_code
from shapecode.representations.voxels.networks import augment, from_raster
from shapecode.representations.voxels.thickness import bulk
from shapecode.support.types import Json

__all__ = ["Decoder", "augment", "distance", "from_raster", "to_raster"]
THIN_WEIGHT, OVERLAP_WEIGHT = 3, 0.15


class Decoder(nn.Module):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            from_code(code_size, width, 4 * width * COARSEST**3),
            nn.Unflatten(1, (COARSEST, COARSEST, COARSEST, 4 * width)),
            Subdivide(3, 4 * width, 2 * width, 2),
            Blend(3, 2 * width),
            nn.Linear(2 * width, 4 * width),
            nn.ReLU(),
            Subdivide(3, 4 * width, 1, raster["resolution"] // (2 * COARSEST)),
        )

    def forward(self, codes: Tensor) -> Tensor:
        return 4 * self.layers(codes).squeeze(-1) - 3


def to_raster(logits: Tensor) -> Tensor:
    """Logits (B, R, R, R) as booleans."""
    return logits > 0


def distance(logits: Tensor, voxels: Tensor) -> Tensor:
    """Weighted cross-entropy, plus 1 − soft IoU, in which a slender shape counts as a bulky one."""
    weights = 1 + (THIN_WEIGHT - 1.0) * _thin(voxels)
    probabilities = logits.sigmoid()
    both = (probabilities * voxels).sum(dim=(1, 2, 3))
    either = (probabilities + voxels).sum(dim=(1, 2, 3)) - both
    missed = 1 - (both / either.clamp_min(1)).mean()
    return binary_cross_entropy_with_logits(logits, voxels, weights) + OVERLAP_WEIGHT * missed


def _thin(voxels: Tensor) -> Tensor:
    """The full cells that are not `bulk`. Its slices are quicker, but crash the compiler."""
    full = voxels > 0.5
    if not torch.compiler.is_compiling():
        return full & ~bulk(full)
    empty = pad((~full[:, None]).float(), (1,) * 6, value=1)
    return full & (max_pool3d(1 - max_pool3d(empty, 3, 1), 3, 1, 1)[:, 0] < 0.5)
