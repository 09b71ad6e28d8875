"""The code that is laid out in space, against SciPy and against plain geometry."""

import numpy as np
import pytest
import torch
from scipy.ndimage import binary_dilation, binary_erosion, map_coordinates

from helpers import DEFAULTS, generated_mesh
from shapecode.geometry.cameras import cameras_at
from shapecode.representations import rasterise_mesh
from shapecode.representations.grid_code import AxialBlock, read_at
from shapecode.representations.layers import patches
from shapecode.representations.points import grid as points
from shapecode.representations.views import grid as views
from shapecode.training.model import build_model
from shapecode.training.runtime import generator
from shapecode.training.settings import NetworkSettings
from tiny_training import SIZES

RASTERS = DEFAULTS["rasters"]


def test_a_code_is_read_at_a_point_as_scipy_interpolates_its_cells():
    code = torch.randn(1, 1024, generator=generator(0))
    at = 1.2 * torch.rand(1, 50, 3, generator=generator(1)) - 0.6
    cells, places = code[0, :896].view(4, 4, 4, 14).numpy(), (4 * at[0] + 1.5).numpy().T
    expected = [map_coordinates(cells[..., k], places, order=1, mode="nearest") for k in range(14)]
    np.testing.assert_allclose(read_at(code, at)[0].T, expected, atol=1e-5)
    assert read_at(code[:, :16], at).shape == (1, 50, 0)


def test_an_axial_block_joins_just_the_cells_that_share_a_row():
    torch.manual_seed(0)
    cells = torch.randn(1, 4, 4, 4, 6, requires_grad=True)
    (gradient,) = torch.autograd.grad(AxialBlock(6, 16)(cells)[0, 1, 2, 3].square().sum(), cells)
    shared = (np.indices((4, 4, 4)).T == (1, 2, 3)).sum(axis=-1).T
    assert (gradient[0].any(dim=-1).numpy() == (shared >= 2)).all()


def test_points_and_views_land_in_the_cells_that_the_voxels_fill():
    rasters = rasterise_mesh(generated_mesh("chair"), RASTERS)
    solid = rasters["voxels"]
    full, core, near = (
        patches(torch.from_numpy(grid)[None], 4)
        for grid in (solid, binary_erosion(solid), binary_dilation(solid, iterations=3))
    )
    cloud, pictures = torch.from_numpy(rasters["points"]), torch.from_numpy(rasters["views"]) / 255
    marks = points.Encoder({}, 2).fine_cells(cloud[None])[..., :64] > 0
    assert marks.sum() > 300 and full[marks].all()
    hull = views.Encoder(RASTERS["views"], 2).fine_cells(pictures[None])[..., :64] > 0.5
    assert core.any() and hull[core].all() and near[hull].float().mean() > 0.8


@pytest.mark.parametrize(("azimuths", "elevation"), [([30, 120], 25), ([0, 90], 0), ([45], 90)])
def test_each_ray_samples_the_places_that_its_pixel_shows(azimuths, elevation):
    cells, weights = views.ray_samples({"azimuths": azimuths, "elevation": elevation})
    shape = (len(azimuths), 16, 16, 4, 8)
    cells, weights = cells.view(shape).numpy(), weights.view(shape).numpy()
    # Trilinear weights give back a sample's own position, unless it is at the grid's edge.
    centres = (np.stack(np.unravel_index(cells, (8, 8, 8)), axis=-1) + 0.5) / 8 - 0.5
    inner = (np.abs(centres) < 0.4).all(axis=(-1, -2)) & (weights.sum(axis=-1) > 0)
    at = (weights[inner][..., None] * centres[inner]).sum(axis=1) / weights[inner].sum(1)[:, None]
    cameras, reach = cameras_at(tuple(azimuths), elevation)
    view, row, column, _ = np.nonzero(inner)
    right, up, _ = np.einsum("nax,nx->an", cameras[view], at) / (2 * reach)
    assert len(at) >= 100
    np.testing.assert_allclose(16 * (0.5 + right), column + 0.5, atol=1e-4)
    np.testing.assert_allclose(16 * (0.5 - up), row + 0.5, atol=1e-4)


@pytest.mark.parametrize(
    ("resolution", "count", "size", "code_size"),
    [(16, 16, 32, 2), (32, 100, 64, 74), (64, 1024, 256, 1024), (128, 5000, 512, 1500)],
)
def test_every_size_of_raster_and_code_goes_in_and_comes_out(resolution, count, size, code_size):
    rasters = {
        "voxels": {"resolution": resolution},
        "points": {"count": count},
        "views": {"size": size, "azimuths": [0, 100, 200], "elevation": -10},
    }
    shapes = {"voxels": [resolution] * 3, "points": [count, 3], "views": [3, size, size]}
    model = build_model(rasters, NetworkSettings(**SIZES | {"code_size": code_size}))
    for name, shape in shapes.items():
        codes = model.encode(name, torch.rand(2, *shape, generator=generator(0)))
        assert codes.shape == (2, code_size) and model.decode(name, codes).shape == (2, *shape)
