"""An encoder that sees neighbourhoods: points (B, N, 3) to features (B, features).

A small network describes the points within each cell of a coarse grid, and convolutions join
neighbouring cells. A PointNet beside it sees the cloud as a whole.
"""

import torch
from torch import Tensor, nn

from shapecode.representations.layers import PatchNetwork
from shapecode.representations.points import encoder
from shapecode.support.types import Json

CELLS = 8  # along each side of the frame


class Encoder(nn.Module):
    def __init__(self, raster: Json, width: int) -> None:
        super().__init__()
        self.within = nn.Sequential(
            nn.Linear(3, 2 * width), nn.ReLU(), nn.Linear(2 * width, 4 * width), nn.ReLU()
        )
        self.across = PatchNetwork(3, CELLS, 1, width, 16 * width, depth=4 * width + 1)
        self.whole = encoder.Encoder(raster, width)
        self.features = self.across.features + self.whole.features

    def forward(self, points: Tensor) -> Tensor:
        return torch.cat([self.across.of_cells(self._cells(points)), self.whole(points)], dim=1)

    def _cells(self, points: Tensor) -> Tensor:
        """(B, CELLS, CELLS, CELLS, C): the mean feature of each cell's points, and their share."""
        places = (points + 0.5) * CELLS
        cells = places.floor().clamp(0, CELLS - 1)
        features = self.within(4 * (places - cells) - 2).float()
        x, y, z = cells.long().unbind(dim=2)
        firsts = CELLS**3 * torch.arange(len(points), device=points.device)[:, None]
        rows = (firsts + (x * CELLS + y) * CELLS + z).flatten()
        sums = features.new_zeros(len(points) * CELLS**3, features.shape[2])
        sums = sums.index_add(0, rows, features.flatten(0, 1))
        counts = sums.new_zeros(len(sums)).index_add(0, rows, sums.new_ones(len(rows)))[:, None]
        density = (counts * CELLS**2 / points.shape[1]).sqrt()
        table = torch.cat([sums / counts.clamp_min(1), density], dim=1)
        return table.view(len(points), CELLS, CELLS, CELLS, -1)
