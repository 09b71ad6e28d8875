"""Points (B, N, 3): their distance, which is Chamfer's, and the dense decoder."""

import torch
from torch import Generator, Tensor, nn

from shapecode.representations.layers import from_code
from shapecode.representations.points.tensors import plain_cpu, take
from shapecode.representations.warping import draw_warps, sent
from shapecode.support.types import Json

KEPT_SHARE = 0.75


class Decoder(nn.Module):
    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.hidden = from_code(code_size, width, 16 * width)
        self.last = nn.Linear(16 * width, 3 * raster["count"], bias=False)
        # Points that start in a clump stay in one, so they start spread out and move gently.
        self.start = nn.Parameter(torch.empty(raster["count"], 3).uniform_(-0.3, 0.3))

    def forward(self, codes: Tensor) -> Tensor:
        return self.start + self.last(self.hidden(codes)).unflatten(1, (-1, 3)) / 4


def from_raster(raster: Tensor) -> Tensor:
    """Stored points (B, N, 3) as the networks take them."""
    return raster


def augment(raster: Tensor, stretch: float, rng: Generator) -> Tensor:
    """Also keeps only some points, or the network would learn each shape's sample by heart."""
    scales, shifts = draw_warps(raster, 3, stretch, rng)
    order = sent(torch.rand(raster.shape[1], generator=rng).argsort(), raster.device)
    kept = raster[:, order[: int(KEPT_SHARE * len(order))]]
    return kept * scales[:, None] + shifts[:, None]


def to_raster(points: Tensor) -> Tensor:
    """Decoded points (B, N, 3) as they are stored."""
    return points


def distance(decoded: Tensor, points: Tensor) -> Tensor:
    """The mean distance, not squared, to the nearest point of the other cloud, both ways added."""
    in_points, in_decoded = _mutual_nearest(decoded.detach(), points)
    there = (decoded - take(points, in_points)).norm(dim=2).mean()
    back = (points - take(decoded, in_decoded)).norm(dim=2).mean()
    return there + back


def _mutual_nearest(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    if plain_cpu(first):
        # Imported here, so that a GPU machine needs no numba.
        from shapecode.geometry.neighbours import mutual_nearest

        in_second, in_first = mutual_nearest(first.numpy(), second.numpy())
        return torch.from_numpy(in_second).long(), torch.from_numpy(in_first).long()
    # Compiled, this fuses into two reductions and the table is never stored. Unlike cdist's
    # matrix product, it is exact for near points, whatever precision the GPU multiplies in.
    x, y, z = (first[:, :, None, axis] - second[:, None, :, axis] for axis in range(3))
    squared = x * x + y * y + z * z
    return squared.argmin(dim=2), squared.argmin(dim=1)
