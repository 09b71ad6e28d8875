"""A deeper network on patches of 8²: views (B, V, S, S) to features (B, features)."""

from torch import Tensor, nn

from shapecode.representations.layers import PatchNetwork
from shapecode.support.types import Json


class Encoder(nn.Module):
    def __init__(self, raster: Json, width: int) -> None:
        super().__init__()
        self.each = PatchNetwork(2, raster["size"], patch=8, width=width, pooled=8 * width)
        self.features = len(raster["azimuths"]) * self.each.features

    def forward(self, views: Tensor) -> Tensor:
        return self.each(views.flatten(0, 1)).reshape(len(views), -1)
