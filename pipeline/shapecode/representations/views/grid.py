"""Views (B, V, S, S) to and from the grid code, through the known cameras."""

from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from shapecode.geometry.cameras import cameras_at
from shapecode.representations.grid_code import FINE_SIDE, GridEncoder, cells_from_code
from shapecode.representations.layers import Subdivide, patches
from shapecode.representations.views.networks import augment, distance, from_raster, to_raster
from shapecode.support.types import Array, Json

__all__ = ["Decoder", "Encoder", "augment", "distance", "from_raster", "to_raster"]
HULL_PATCH, SHADE_PATCH = 4, 2  # samples along a side of a fine cell
SEEN_SIZE = 64  # views are shrunk to this, at which a pixel is about as wide as a hull's cell
RAYS, DEPTHS = 16, 4  # rays along a side of a view, and samples along each


def cell_centres(side: int, dimensions: int) -> Array:
    """Of a grid over [−½, ½]: (side^dimensions, dimensions), with the last axis fastest."""
    return (np.indices([side] * dimensions).reshape(dimensions, -1).T + 0.5) / side - 0.5


def pixels_under(raster: Json, patch: int, size: int) -> Tensor:
    """(V, fine cells, patch³): where each sample of a cell falls in views of `size`, flattened."""
    cameras, reach = cameras_at(tuple(raster["azimuths"]), raster["elevation"])
    side = patch * FINE_SIDE
    right, up, _ = np.einsum("vax,nx->avn", cameras, cell_centres(side, 3)) / (2 * reach)
    rows, columns = (((0.5 + at) * size).astype(int).clip(0, size - 1) for at in (-up, right))
    pixels = (np.arange(len(cameras))[:, None] * size + rows) * size + columns
    return patches(torch.from_numpy(pixels).view(-1, side, side, side), patch).flatten(1, 3)


def ray_samples(raster: Json) -> tuple[Tensor, Tensor]:
    """For each view, ray and depth: its 8 nearest fine cells, and their weights.

    The weights are trilinear, times the ray's length in the frame, which is 0 if it misses.
    """
    cameras, reach = cameras_at(tuple(raster["azimuths"]), raster["elevation"])
    down, right = 2 * reach * cell_centres(RAYS, 2).T[:, None, :, None]
    origins = right * cameras[:, None, 0] - down * cameras[:, None, 1]
    towards = cameras[:, None, 2] + 1e-12  # a ray may run along a face of the frame
    edge = 0.5 + 0.5 / FINE_SIDE
    crossings = np.stack([(side - origins) / towards for side in (-edge, edge)])
    far, near = crossings.min(axis=0).max(axis=2), crossings.max(axis=0).min(axis=2)
    lengths = (near - far).clip(0)[..., None]
    depths = far.clip(-1, 1)[..., None] + lengths * (np.arange(DEPTHS) + 0.5) / DEPTHS
    places = (origins[:, :, None] + depths[..., None] * towards[:, :, None] + 0.5) * FINE_SIDE - 0.5
    corners = np.floor(places)[..., None, :] + np.array(list(product((0, 1), repeat=3)))
    inside = ((corners >= 0) & (corners < FINE_SIDE)).all(axis=-1)
    weights = (1 - np.abs(places[..., None, :] - corners)).prod(axis=-1) * inside
    cells = corners.clip(0, FINE_SIDE - 1).astype(int) @ [FINE_SIDE**2, FINE_SIDE, 1]
    return (
        torch.from_numpy(cells.reshape(-1, 8)),
        torch.from_numpy((weights * lengths[..., None]).reshape(-1, 8).astype(np.float32)),
    )


class Encoder(GridEncoder):
    """A fine cell gets its patch of the visual hull, and the shades under it in each view."""

    hull_pixels: Tensor
    shade_pixels: Tensor

    def __init__(self, raster: Json, width: int) -> None:
        super().__init__(HULL_PATCH**3 + len(raster["azimuths"]) * SHADE_PATCH**3, width)
        self.size = min(raster["size"], SEEN_SIZE)
        shades = pixels_under(raster, SHADE_PATCH, self.size).transpose(0, 1).flatten(1)
        self.register_buffer("shade_pixels", shades, persistent=False)
        hull = pixels_under(raster, HULL_PATCH, self.size)
        self.register_buffer("hull_pixels", hull, persistent=False)

    def fine_cells(self, views: Tensor) -> Tensor:
        while views.shape[2] > self.size:
            views = views[:, :, ::2] + views[:, :, 1::2]
            views = (views[..., ::2] + views[..., 1::2]) / 4
        pixels = views.flatten(1).T.contiguous()  # shapes last, so that whole rows are gathered
        covered = (4 * pixels).clamp_(max=1)  # the darkest shade is a quarter
        hull = _rows(covered, self.hull_pixels).amin(dim=0)
        cells = torch.cat([hull, _rows(pixels, self.shade_pixels)], dim=1).permute(2, 0, 1)
        return cells.unflatten(1, [FINE_SIDE] * 3).contiguous()


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    return table.index_select(0, indices.flatten()).unflatten(0, indices.shape)


class Decoder(nn.Module):
    """Rays sample the fine cells, and a small network draws each ray's patch of pixels."""

    ray_cells: Tensor
    ray_weights: Tensor

    def __init__(self, raster: Json, width: int, code_size: int) -> None:
        super().__init__()
        self.cells = nn.Sequential(
            cells_from_code(code_size, width), Subdivide(3, 6 * width, width, 2)
        )
        for name, table in zip(("ray_cells", "ray_weights"), ray_samples(raster), strict=True):
            self.register_buffer(name, table, persistent=False)
        # Each camera sees a cell from another side, so each has its own first layer.
        self.seen = nn.ModuleList(nn.Linear(DEPTHS * width, 2 * width) for _ in raster["azimuths"])
        self.hidden = nn.Linear(2 * width, 2 * width)
        self.draw = Subdivide(2, 2 * width, 1, raster["size"] // RAYS)
        nn.init.constant_(self.draw.dense.bias, -2)  # most pixels are black

    def forward(self, codes: Tensor) -> Tensor:
        cells = self.cells(codes).flatten(1, 3).transpose(0, 1).flatten(1).float()
        samples = embedding_bag(
            self.ray_cells, cells, mode="sum", per_sample_weights=self.ray_weights
        )
        samples = samples.view(len(self.seen), RAYS, RAYS, DEPTHS, len(codes), -1)
        images = []
        for first, rays in zip(self.seen, samples.unbind(), strict=True):
            hidden = self.hidden(first(rays.movedim(3, 0).flatten(3)).relu_()).relu_()
            images.append(self.draw(4 * hidden).squeeze(-1))
        return torch.stack(images, dim=1).sigmoid_()
