"""A PointNet: points (B, N, 3) to features max over n of MLP(sin πkx, cos πkx), (B, features)."""

import numpy as np
import torch
from torch import Tensor, nn

from shapecode.representations.points.tensors import plain_cpu, take
from shapecode.support.types import Json

# Waves of each coordinate let a shallow network tell near places apart.
FREQUENCIES = (1, 2, 4, 8)


class Encoder(nn.Module):
    def __init__(self, raster: Json, width: int) -> None:
        super().__init__()
        self.features = 24 * width
        self.hidden = nn.Sequential(
            nn.Linear(6 * len(FREQUENCIES), 4 * width),
            nn.ReLU(inplace=True),
            nn.Linear(4 * width, 4 * width),
            nn.ReLU(inplace=True),
        )
        self.last = nn.Linear(4 * width, self.features, bias=False)
        self.normalise = nn.BatchNorm1d(self.features)

    def forward(self, points: Tensor) -> Tensor:
        angles = torch.cat([torch.pi * frequency * points for frequency in FREQUENCIES], dim=2)
        waves = torch.cat([angles.sin(), angles.cos()], dim=2)
        # Only the point that wins a feature's maximum has a gradient, so only it is traced.
        with torch.no_grad():
            winners = self._winners(waves)
        pooled = (self.hidden(take(waves, winners)) * self.last.weight).sum(dim=2)
        return self.normalise(pooled)

    def _winners(self, waves: Tensor) -> Tensor:
        if not plain_cpu(waves):
            return self.last(self.hidden(waves)).argmax(dim=1)
        # A cloud at a time stays in the cache, and NumPy's argmax is several times quicker.
        tables = (self.last.weight @ cloud.T for cloud in self.hidden(waves))
        return torch.from_numpy(np.stack([t.float().numpy().argmax(axis=1) for t in tables]))
