"""Strided convolutions: voxels (B, R, R, R) to features (B, features)."""

from torch import Tensor, nn

from shapecode.representations.layers import COARSEST, halving
from shapecode.support.types import Json


class Encoder(nn.Module):
    def __init__(self, raster: Json, width: int) -> None:
        super().__init__()
        self.first = nn.Conv3d(1, width, 4, stride=2, padding=1, bias=False)
        self.rest, channels = halving(3, width, width, raster["resolution"] // 2)
        self.features = channels * COARSEST**3

    def forward(self, voxels: Tensor) -> Tensor:
        return self.rest(self.first(voxels[:, None])).flatten(1)
