"""The reader, frame and voxeliser on real ShapeNet models, beside ShapeNet's own solid voxels."""

import re
from itertools import islice

import numpy as np
import pytest
import trimesh

from helpers import real_data
from shapecode.geometry.frame import to_frame, upright_rotation
from shapecode.geometry.voxelisation import solid_voxels
from shapecode.io.arrays import Binvox
from shapecode.io.meshes import read_mesh
from shapecode.support.bundle import bundled_yaml

SHAPENET = bundled_yaml("config/datasets.yaml")["shapenet"]
SEATS = ("02828884", "03001627", "04256520")


@pytest.fixture(scope="module")
def models():
    meshes = islice(real_data(SHAPENET["folder"]).glob(SHAPENET["pattern"]), 200)
    grids = {mesh.with_suffix(".solid.binvox"): mesh for mesh in meshes}
    found = [(grid, read_mesh(mesh)) for grid, mesh in grids.items() if grid.exists()]
    return found or pytest.skip("this copy of ShapeNetCore has no solid voxels")


def placement(grid):
    """The corner and the side of the cube that binvox covered."""
    found = re.search(rb"translate (.*)\nscale (.*)", grid.read_bytes()[:200])
    return np.array(found[1].split(), float), float(found[2])


def test_each_mesh_has_the_box_that_shapenet_recorded(models):
    for grid, mesh in models:
        corner, side = placement(grid)
        assert mesh.bounds[0] == pytest.approx(corner, abs=1e-5)
        assert np.ptp(mesh.bounds, axis=0).max() == pytest.approx(side, abs=1e-5)


def test_seats_have_their_backs_behind_them(models):
    rotation, behind = upright_rotation(SHAPENET["up"], SHAPENET["front"]), []
    for mesh in (mesh for grid, mesh in models if grid.parts[-4] in SEATS):
        vertices = to_frame(mesh, rotation).triangles.reshape(-1, 3)
        behind.append(vertices[vertices[:, 1] > 0.8 * vertices[:, 1].max(), 2].mean() < 0)
    assert np.mean(behind) > 0.85


def test_voxels_differ_from_shapenets_only_by_lost_walls_and_filled_vessels(models):
    overlaps, on_surface, unexplained = [], [], []
    for grid, mesh in models:
        corner, side = placement(grid)
        theirs = Binvox(grid)[:].reshape(32, 4, 32, 4, 32, 4).any(axis=(1, 3, 5))
        ours = solid_voxels((mesh.triangles - corner) / side - 0.5, 32)
        peer = trimesh.Trimesh((mesh.vertices - corner) / side, mesh.faces, process=False)
        samples = trimesh.sample.sample_surface(peer, 20_000, seed=0)[0]
        cells = tuple((32 * samples).astype(int).clip(0, 31).T)
        # binvox carves along the axes, so it keeps what cannot be seen along any of them.
        hidden = np.ones_like(ours)
        for axis in range(3):
            hidden &= np.maximum.accumulate(ours, axis)
            hidden &= np.flip(np.maximum.accumulate(np.flip(ours, axis), axis), axis)
        overlaps.append((ours & theirs).sum() / (ours | theirs).sum())
        on_surface.append((ours[cells].mean(), theirs[cells].mean()))
        unexplained.append((theirs & ~hidden).sum() / theirs.sum())
    assert np.median(overlaps) > 0.85
    assert np.min(on_surface, axis=0)[0] == 1
    assert np.quantile(unexplained, 0.9) < 0.02
