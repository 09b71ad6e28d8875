"""Blocks shared by the image and voxel networks, for grids of 2 or 3 dimensions."""

import torch
from torch import Tensor, nn

CONVOLUTION = {2: nn.Conv2d, 3: nn.Conv3d}
NORMALISATION = {2: nn.BatchNorm2d, 3: nn.BatchNorm3d}
COARSEST = 4  # cells along a side of the smallest grid


def halving(dimensions: int, channels: int, width: int, side: int) -> tuple[nn.Sequential, int]:
    """Strided convolutions from `side` cells down to the coarsest grid, and their channel count."""
    layers: list[nn.Module] = [NORMALISATION[dimensions](channels), nn.ReLU()]
    while side > COARSEST:
        wider = min(2 * channels, 4 * width)
        layers += [
            CONVOLUTION[dimensions](channels, wider, 3, stride=2, padding=1, bias=False),
            NORMALISATION[dimensions](wider),
            nn.ReLU(),
        ]
        channels, side = wider, side // 2
    return nn.Sequential(*layers), channels


def patches(grids: Tensor, side: int) -> Tensor:
    """(B, *grid) cut into flat patches of `side` cells each way: (B, *coarser grid, cells)."""
    axes = range(1, grids.ndim)
    for axis in axes:
        grids = grids.unfold(axis, side, side)
    return grids.flatten(len(axes) + 1)


class PatchNetwork(nn.Module):
    """Features of a grid (B, *grid): what it holds anywhere, and roughly what lies where.

    Large patches make the fine layers cheap, which pays for a deeper, wider coarse one.
    """

    def __init__(
        self, dimensions: int, side: int, patch: int, width: int, pooled: int, depth: int = 1
    ) -> None:
        super().__init__()
        self.patch = patch
        self.first = nn.Linear(depth * patch**dimensions, 2 * width, bias=False)
        self.rest, channels = halving(dimensions, 2 * width, width, side // patch)
        self.residual = nn.Sequential(
            CONVOLUTION[dimensions](channels, channels, 3, padding=1, bias=False),
            NORMALISATION[dimensions](channels),
        )
        self.anywhere = nn.Linear(channels, pooled, bias=False)
        self.normalise = nn.BatchNorm1d(pooled)
        self.placed = nn.Linear(channels, width)
        self.features = pooled + width * COARSEST**dimensions

    def forward(self, grids: Tensor) -> Tensor:
        return self.of_cells(patches(grids, self.patch))

    def of_cells(self, described: Tensor) -> Tensor:
        """From a description of each patch: (B, *coarser grid, depth × cells)."""
        coarse = self.rest(self.first(described).movedim(-1, 1))
        cells = torch.relu(coarse + self.residual(coarse)).movedim(1, -1).flatten(1, -2)
        anywhere = self.normalise(self.anywhere(cells).amax(dim=1))
        return torch.cat([anywhere, self.placed(cells).relu().flatten(1)], dim=1)


class Subdivide(nn.Module):
    """A dense layer turns each cell into a patch of cells: (B, *grid, C) to a finer grid.

    This equals a transposed convolution with stride = kernel, and is far quicker on a CPU.
    """

    def __init__(self, dimensions: int, channels: int, out_channels: int, factor: int) -> None:
        super().__init__()
        self.patch = (*[factor] * dimensions, out_channels)
        self.dense = nn.Linear(channels, factor**dimensions * out_channels)

    def forward(self, cells: Tensor) -> Tensor:
        batch, *grid, _ = cells.shape
        patches = self.dense(cells).view(batch, *grid, *self.patch)
        paired = [axis for i in range(1, len(grid) + 1) for axis in (i, i + len(grid))]
        finer = [side * self.patch[0] for side in grid]
        return patches.permute(0, *paired, -1).reshape(batch, *finer, self.patch[-1])


class Blend(nn.Module):
    """A residual convolution on (B, *grid, C), which joins neighbouring patches up."""

    def __init__(self, dimensions: int, channels: int) -> None:
        super().__init__()
        self.convolution = CONVOLUTION[dimensions](channels, channels, 3, padding=1)

    def forward(self, cells: Tensor) -> Tensor:
        mixed = self.convolution(torch.relu(cells).movedim(-1, 1)).movedim(1, -1)
        return torch.relu(cells + mixed)


def from_code(code_size: int, width: int, features: int) -> nn.Sequential:
    """Dense layers from codes (B, code_size) to (B, features)."""
    hidden = 16 * width
    return nn.Sequential(
        nn.Linear(code_size, hidden),
        nn.LayerNorm(hidden),
        nn.ReLU(),
        nn.Linear(hidden, features),
        nn.ReLU(),
    )
