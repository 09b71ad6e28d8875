"""A deeper network on patches of 4³: voxels (B, R, R, R) to features (B, features)."""

from shapecode.representations.layers import PatchNetwork
from shapecode.support.types import Json


class Encoder(PatchNetwork):
    def __init__(self, raster: Json, width: int) -> None:
        super().__init__(3, raster["resolution"], patch=4, width=width, pooled=16 * width)
