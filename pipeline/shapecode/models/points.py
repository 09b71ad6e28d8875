"""Points (B, N, 3). The encoder is a PointNet, and the distance is Chamfer's."""

import numpy as np
import torch
from torch import Generator, Tensor, nn

from shapecode.models.layers import from_code
from shapecode.models.warping import draw_warps
from shapecode.support.types import Settings

# Waves of each coordinate let a shallow network tell near places apart.
FREQUENCIES = (1, 2, 4, 8)
KEPT_SHARE = 0.75


class Encoder(nn.Module):
    def __init__(self, raster: Settings, width: int) -> None:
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
        pooled = (self.hidden(_take(waves, winners)) * self.last.weight).sum(dim=2)
        return self.normalise(pooled)

    def _winners(self, waves: Tensor) -> Tensor:
        if not _plain_cpu(waves):
            return self.last(self.hidden(waves)).argmax(dim=1)
        # A cloud at a time stays in the cache, and NumPy's argmax is several times quicker.
        tables = (self.last.weight @ cloud.T for cloud in self.hidden(waves))
        return torch.from_numpy(np.stack([t.float().numpy().argmax(axis=1) for t in tables]))


class Decoder(nn.Module):
    def __init__(self, raster: Settings, width: int, code_size: int) -> None:
        super().__init__()
        self.hidden = from_code(code_size, width, 16 * width)
        self.last = nn.Linear(16 * width, 3 * raster["count"], bias=False)
        # Points that start in a clump stay in one, so they start spread out and move gently.
        self.start = nn.Parameter(torch.empty(raster["count"], 3).uniform_(-0.3, 0.3))

    def forward(self, codes: Tensor) -> Tensor:
        return self.start + self.last(self.hidden(codes)).unflatten(1, (-1, 3)) / 4


def from_raster(raster: Tensor) -> Tensor:
    return raster


def augment(raster: Tensor, stretch: float, rng: Generator) -> Tensor:
    """Also keeps only some points, or the network would learn each shape's sample by heart."""
    scales, shifts = draw_warps(raster, 3, stretch, rng)
    order = torch.rand(raster.shape[1], generator=rng, device=raster.device).argsort()
    kept = raster[:, order[: int(KEPT_SHARE * len(order))]]
    return kept * scales[:, None] + shifts[:, None]


def to_raster(points: Tensor) -> Tensor:
    return points


def distance(decoded: Tensor, points: Tensor) -> Tensor:
    """The mean distance, not squared, to the nearest point of the other cloud, both ways added."""
    in_points, in_decoded = _mutual_nearest(decoded.detach(), points)
    there = (decoded - _take(points, in_points)).norm(dim=2).mean()
    back = (points - _take(decoded, in_decoded)).norm(dim=2).mean()
    return there + back


def _mutual_nearest(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    if _plain_cpu(first):
        # Imported here, so that a GPU machine needs no numba.
        from shapecode.geometry.neighbours import mutual_nearest

        in_second, in_first = mutual_nearest(first.numpy(), second.numpy())
        return torch.from_numpy(in_second).long(), torch.from_numpy(in_first).long()
    # Compiled, this fuses into two reductions and the table is never stored. Unlike cdist's
    # matrix product, it is exact for near points, whatever precision the card multiplies in.
    x, y, z = (first[:, :, None, axis] - second[:, None, :, axis] for axis in range(3))
    squared = x * x + y * y + z * z
    return squared.argmin(dim=2), squared.argmin(dim=1)


def _plain_cpu(values: Tensor) -> bool:
    return values.is_cpu and not torch.compiler.is_compiling()


def _take(rows: Tensor, indices: Tensor) -> Tensor:
    return rows.gather(1, indices[:, :, None].expand(-1, -1, rows.shape[2]))
