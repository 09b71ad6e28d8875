"""A code that is laid out in space, and the layers that every representation's `grid` shares.

The code is a 4³ grid of cells over the frame, followed by some global numbers: of 1,024 numbers,
14 for each cell and 128 for the whole shape. All cells share their weights, so a few thousand
shapes are enough to learn from. Grids are (B, x, y, z, channels) throughout.

    raster → 8³ fine cells → 4³ cells → code → 4³ cells → 8³ fine cells → raster
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample

from shapecode.representations.layers import Subdivide

SIDE, FINE_SIDE = 4, 8
CELLS = SIDE**3
LOCAL_SHARE = 7 / 8
SUMMARY = 8  # channels a cell, in layers that have other weights for each cell
FLOW_STEPS = 2


def local_channels(code_size: int) -> int:
    """The numbers of each cell. A code of under 74 numbers is all global."""
    return int(LOCAL_SHARE * code_size) // CELLS


def split_code(codes: Tensor) -> tuple[Tensor, Tensor]:
    """Codes (B, code_size), to their cells (B, 4, 4, 4, channels) and their global numbers."""
    channels = local_channels(codes.shape[1])
    local, overall = codes[:, : CELLS * channels], codes[:, CELLS * channels :]
    return local.reshape(len(codes), SIDE, SIDE, SIDE, channels), overall


def interpolate(cells: Tensor, points: Tensor) -> Tensor:
    """A grid over the frame, read trilinearly at points (B, N, 3): (B, N, channels)."""
    volume = cells.permute(0, 4, 3, 2, 1)  # grid_sample indexes (z, y, x)
    read = grid_sample(volume, 2 * points[:, None, None], "bilinear", "border", False)
    return read[:, :, 0, 0].mT


def read_at(codes: Tensor, points: Tensor) -> Tensor:
    """What codes (B, code_size) hold at points (B, N, 3) of their shapes: (B, N, channels)."""
    cells = split_code(codes)[0]
    return interpolate(cells, points) if cells.shape[4] else points[..., :0]


class AxialBlock(nn.Module):
    """A residual block in which each cell sees its whole row along x, along y and along z.

    It learns as well as a 3³ convolution here, at a fraction of the cost on a CPU.
    """

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.normalise, self.narrow = nn.LayerNorm(channels), nn.Linear(channels, hidden)
        self.rows = nn.ModuleList(nn.Linear(SIDE * hidden, SIDE * hidden) for _ in range(3))
        self.widen = nn.Linear(hidden, channels)

    def forward(self, cells: Tensor) -> Tensor:
        hidden = self.narrow(self.normalise(cells)).relu_()
        x, y, z = (
            mix(hidden.movedim(axis, 3).flatten(3)).unflatten(3, (SIDE, -1)).movedim(3, axis)
            for axis, mix in enumerate(self.rows, start=1)
        )
        return cells + self.widen((z + y + x).relu_())


class GridEncoder(nn.Module):
    """A raster to cells (B, 4, 4, 4, features). A subclass describes each fine cell."""

    def __init__(self, described: int, width: int) -> None:
        """`described` is the number of channels that `fine_cells` gives."""
        super().__init__()
        self.width, self.features = width, 6 * width
        self.first = nn.Linear(described, 2 * width)
        self.merge = nn.Linear(8 * 2 * width, self.features)
        self.positions = nn.Parameter(torch.zeros(SIDE, SIDE, SIDE, self.features))
        self.mix = nn.Sequential(AxialBlock(self.features, 2 * width), nn.LayerNorm(self.features))

    def fine_cells(self, rasters: Tensor) -> Tensor:
        """What the rasters show of each fine cell: (B, 8, 8, 8, described). It has no weights."""
        raise NotImplementedError

    def forward(self, rasters: Tensor) -> Tensor:
        fine = self.first(self.fine_cells(rasters)).relu_()
        eights = fine.view(len(fine), *(SIDE, 2) * 3, -1).permute(0, 1, 3, 5, 2, 4, 6, 7)
        return self.mix(self.merge(eights.flatten(4)) + self.positions)

    def make_head(self, code_size: int) -> nn.Module:
        return CellsToCode(self.features, self.width, code_size)


class CellsToCode(nn.Module):
    """Cells to a code's mean and, before its softplus, its deviation: (B, 2 × code_size)."""

    def __init__(self, features: int, width: int, code_size: int) -> None:
        super().__init__()
        self.channels, hidden = local_channels(code_size), 16 * width
        self.local = nn.Linear(features, 2 * max(self.channels, 1))
        self.anywhere = nn.Linear(features, hidden, bias=False)
        self.placed = nn.Linear(features, SUMMARY)
        self.overall = nn.Sequential(
            nn.BatchNorm1d(hidden + CELLS * SUMMARY),
            nn.Linear(hidden + CELLS * SUMMARY, hidden, bias=False),
            nn.BatchNorm1d(hidden),
            nn.ReLU(),
            nn.Linear(hidden, 2 * (code_size - CELLS * self.channels)),
        )

    def forward(self, cells: Tensor) -> Tensor:
        cells = cells.flatten(1, 3)
        local = self.local(cells).unflatten(2, (2, -1))[..., : self.channels].transpose(1, 2)
        # What the shape holds anywhere, and roughly what lies where.
        summary = [self.anywhere(cells).max(dim=1).values, self.placed(cells).relu().flatten(1)]
        overall = self.overall(torch.cat(summary, dim=1)).unflatten(1, (2, -1))
        mean, spread = torch.cat([local.flatten(2), overall], dim=2).unbind(dim=1)
        # Noise starts low, or it would drown the detail for the first epochs.
        return torch.cat([mean, spread - 2], dim=1)


class CodeToCells(nn.Module):
    """Codes to cells (B, 4, 4, 4, features). It is affine."""

    def __init__(self, code_size: int, features: int) -> None:
        super().__init__()
        channels = local_channels(code_size)
        self.overall = nn.Linear(code_size - CELLS * channels, CELLS * SUMMARY)
        self.widen = nn.Linear(channels + SUMMARY, features)
        self.positions = nn.Parameter(torch.zeros(SIDE, SIDE, SIDE, features))

    def forward(self, codes: Tensor) -> Tensor:
        local, overall = split_code(codes)
        shared_out = self.overall(overall).view(*local.shape[:4], SUMMARY)
        return self.widen(torch.cat([local, shared_out], dim=4)) + self.positions


def cells_from_code(code_size: int, width: int) -> nn.Sequential:
    """How each decoder starts: codes to cells of 6 × width channels."""
    return nn.Sequential(
        CodeToCells(code_size, 6 * width), AxialBlock(6 * width, 2 * width), nn.LayerNorm(6 * width)
    )


def refine_cells(width: int) -> nn.Sequential:
    """Those cells, to fine cells of 2 × width channels."""
    return nn.Sequential(Subdivide(3, 6 * width, 2 * width, 2), nn.ReLU(inplace=True))


class PointFlow(nn.Module):
    """Cells to points (B, count, 3).

    Dense layers share the points out, and fields of displacements carry them to the surface.
    """

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.rough = nn.Sequential(
            nn.Linear(6 * width, SUMMARY),
            nn.Flatten(),
            nn.Linear(CELLS * SUMMARY, 8 * width),
            nn.LayerNorm(8 * width),
            nn.ReLU(),
            nn.Linear(8 * width, 3 * count, bias=False),
        )
        # Points that start in a clump stay in one, so they start spread out and move gently.
        self.start = nn.Parameter(torch.empty(count, 3).uniform_(-0.3, 0.3))
        last = nn.Linear(2 * width, 3 * FLOW_STEPS)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.fields = nn.Sequential(refine_cells(width), last)

    def forward(self, cells: Tensor) -> Tensor:
        points = self.start + self.rough(cells).unflatten(1, (-1, 3)) / 4
        for field in self.fields(cells).float().chunk(FLOW_STEPS, dim=4):
            points = points + interpolate(field, points) / 4
        return points
