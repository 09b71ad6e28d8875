"""Finding the object among invalid points, flying points, specks and a floor."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from helpers import DEFAULTS, generated_mesh, mesh_of, real_data
from shapecode.datasets.generated import BUILDERS
from shapecode.geometry.clutter.clouds import cloud_object
from shapecode.geometry.clutter.floor import find_floor
from shapecode.geometry.clutter.meshes import mesh_object
from shapecode.geometry.clutter.specks import grid_object
from shapecode.geometry.primitives import join
from shapecode.geometry.sampling import sample_surface
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.representations import rasterise_mesh

LABELS, SEEDS = st.sampled_from(sorted(BUILDERS)), st.integers(0, 10**6)


def cloud_of(mesh, count=3000):
    return sample_surface(mesh.triangles, count, np.random.default_rng(0))[0]


def box(points):
    return [points.min(axis=0), points.max(axis=0)]


def blocks(*rows):
    """Each row is a block's sides and its centre."""
    solids = [trimesh.creation.box(row[:3]).apply_translation(row[3:]) for row in rows]
    return mesh_of(*join([(solid.vertices, solid.faces) for solid in solids]))


LEGS = [(0.04, 0.7, 0.04, x, -0.35, z) for x in (-0.4, 0.4) for z in (-0.25, 0.25)]
CLEAN = {
    "table": blocks((1, 0.02, 0.7, 0, 0, 0), *LEGS),
    "pedestal table": blocks((1, 0.001, 1, 0, 0, 0), (0.1, 0.7, 0.1, 0, -0.35, 0)),
    "shelves": blocks(*[(1, 0.005, 0.3, 0, y, 0) for y in (0, 0.3, 0.6, 0.9)]),
    "antenna": blocks((1, 0.5, 0.3, 0, 0, 0), (0.006, 1.5, 0.006, 0.4, 1, 0)),
    "pair": blocks((1, 1, 1, 0, 0, 0), (0.5, 0.5, 0.5, 4, 0, 0)),
} | {label: generated_mesh(label) for label in BUILDERS}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_shapes_lose_nothing(name):
    mesh = CLEAN[name]
    assert mesh_object(mesh).shape is mesh
    for count in (1024, 5000):
        np.testing.assert_array_equal(cloud_object(cloud := cloud_of(mesh, count)).shape, cloud)
    grid = rasterise_mesh(generated_mesh("chair"), DEFAULTS["rasters"])["voxels"]
    assert not grid_object(grid).left_out


@given(LABELS, SEEDS, st.integers(1, 150), st.integers(2, 9000))
def test_flying_and_invalid_points_do_not_set_the_box(label, seed, flying, invalid):
    rng, cloud = np.random.default_rng(seed), cloud_of(generated_mesh(label, seed)) + 5
    directions = Rotation.random(flying, random_state=rng).apply([1, 0, 0])
    strays = 5 + directions * rng.uniform(1.6, 6, (flying, 1))
    missed = np.full((invalid, 3), rng.choice([0, np.nan, np.inf]))
    found = cloud_object(np.r_[missed, strays, cloud])
    assert found.left_out["invalid points"] == invalid and not found.kept[: -len(cloud)].any()
    assert found.kept[-len(cloud) :].mean() > 0.98
    np.testing.assert_allclose(box(found.shape), box(cloud), atol=0.05)


@given(LABELS, SEEDS, st.floats(0.9, 2), st.integers(1500, 60_000))
def test_the_floor_under_a_cloud_goes_in_any_pose(label, seed, reach, count):
    rng, cloud = np.random.default_rng(seed), cloud_of(generated_mesh(label, seed))
    floor = rng.uniform(-reach, reach, (count, 3))
    floor[:, 1] = rng.normal(cloud[:, 1].min(), 0.002, count)
    turn = Rotation.random(random_state=rng)
    found = cloud_object(turn.apply(np.r_[cloud, floor]))
    assert found.kept[len(cloud) :].mean() < 0.002
    assert found.kept[: len(cloud)][cloud[:, 1] > cloud[:, 1].min() + 0.02].mean() > 0.97
    np.testing.assert_allclose(box(turn.inv().apply(found.shape)), box(cloud), atol=0.08)
    assert cloud_object(np.r_[cloud, floor], keep_clutter=True).kept.all()


@given(LABELS, SEEDS, st.floats(1, 3), st.floats(8, 1000))
def test_a_mesh_loses_its_floor_and_specks_and_keeps_its_numbering(label, seed, reach, far):
    mesh = generated_mesh(label, seed)
    floor = np.array([(x, mesh.bounds[0, 1], z) for x in (-reach, reach) for z in (-reach, reach)])
    pieces = [
        (far + np.eye(3) / 50, np.array([[0, 1, 2]])),
        (floor, np.array([[0, 1, 2], [1, 3, 2]])),
    ]
    found = mesh_object(mesh_of(*join([*pieces, (mesh.vertices, mesh.faces)])))
    np.testing.assert_allclose(found.shape.bounds, mesh.bounds, atol=0.01)
    assert len(found.shape.vertices) == 7 + len(mesh.vertices) and not found.kept[:7].any()


def test_a_far_voxel_goes():
    grid = np.zeros((64, 64, 64), bool)
    grid[2:14, 2:14, 2:14] = grid[8, 14:30, 8] = True
    (untidy := grid.copy())[60, 60, 60] = True
    cleaned, _, left_out = grid_object(untidy)
    assert (cleaned == grid).all() and left_out == {"stray voxels": 1}


def test_real_clean_shapes_are_left_as_they_are():
    meshes = [path for path in find_meshes(real_data("ModelNet10")) if path.parent.name == "test"]
    assert [path for path in meshes[::5] if mesh_object(read_mesh(path)).left_out] == []
    clouds = sorted(real_data("ModelNet40_clouds").rglob("*.npy"))[::20]
    assert np.mean([bool(cloud_object(np.load(path)).left_out) for path in clouds]) < 0.005


@pytest.mark.filterwarnings("error")
def test_a_sheet_whose_roughness_underflows_is_fitted():
    points = np.random.default_rng(0).random((200, 3)) * [1, 1, 1e-320]
    assert find_floor(points) is None
