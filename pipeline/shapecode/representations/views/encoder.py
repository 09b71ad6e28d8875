"""Strided convolutions: views (B, V, S, S) to features (B, features)."""

from torch import Tensor, nn

from shapecode.representations.layers import COARSEST, halving, patches
from shapecode.support.types import Json

PATCH = 4


class Encoder(nn.Module):
    """One network sees each view. Cameras are fixed, so their features are joined, not pooled."""

    def __init__(self, raster: Json, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(PATCH**2, width, bias=False)  # a strided convolution, but quicker
        self.rest, channels = halving(2, width, width, raster["size"] // PATCH)
        self.features = len(raster["azimuths"]) * channels * COARSEST**2

    def forward(self, views: Tensor) -> Tensor:
        cells = self.first(patches(views.flatten(0, 1), PATCH))
        return self.rest(cells.movedim(-1, 1)).reshape(len(views), -1)
