"""Random stretches and shifts along each axis, the same in kind for every representation."""

import torch
from torch import Generator, Tensor

SHIFT = 0.25  # the largest shift of the frame, as a share of the largest stretch


def sent(drawn: Tensor, device: torch.device) -> Tensor:
    """From the CPU. A copy from memory that is not pinned would wait for the GPU."""
    return (drawn.pin_memory() if device.type == "cuda" else drawn).to(device, non_blocking=True)


def draw_warps(like: Tensor, axes: int, stretch: float, rng: Generator) -> tuple[Tensor, Tensor]:
    """Scales and shifts (B, axes). Shapes fill the frame, so they shrink more than grow."""
    draws = 2 * sent(torch.rand(2, len(like), axes, generator=rng), like.device) - 1
    return torch.exp(stretch * (draws[0] - 0.25)), SHIFT * stretch * draws[1]


def warp_grids(grids: Tensor, axes: int, stretch: float, rng: Generator) -> Tensor:
    """Warp the last `axes` axes of (B, ...), taking the nearest cell, or zero outside."""
    scales, shifts = draw_warps(grids, axes, stretch, rng)
    side = grids.shape[-1]
    centres = (torch.arange(side, device=grids.device) + 0.5) / side - 0.5
    cells = (((centres - shifts[..., None]) / scales[..., None] + 0.5) * side).floor().long()
    grids = torch.nn.functional.pad(grids, (1, 1) * axes)
    for axis in range(axes):
        at = grids.ndim - axes + axis
        index = (cells[:, axis].clamp(-1, side) + 1).view(
            len(grids), *(side if other == at else 1 for other in range(1, grids.ndim))
        )
        grids = grids.gather(at, index.expand(*grids.shape[:at], side, *grids.shape[at + 1 :]))
    return grids
