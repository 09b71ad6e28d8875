from itertools import product

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation
from scipy.optimize import linprog
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from helpers import DEFAULTS, MESH_FILES, generated_mesh, mesh_of
from shapecode.geometry.cameras import camera_axes, half_width
from shapecode.geometry.frame import AXES, to_frame, upright_rotation
from shapecode.geometry.primitives import box, ellipsoid
from shapecode.geometry.rendering import visible_faces
from shapecode.geometry.sampling import sample_surface
from shapecode.geometry.voxelisation import solid_voxels, surface_voxels
from shapecode.io.meshes import read_mesh
from shapecode.representations import files, rasterise_mesh
from shapecode.representations.views import raster as views

RASTERS = DEFAULTS["rasters"]
CENTRES = (np.indices((32, 32, 32)).transpose(1, 2, 3, 0) + 0.5) / 32 - 0.5


def rasters_of_file(name):
    return rasterise_mesh(to_frame(read_mesh(MESH_FILES / "ok" / name), np.eye(3)), RASTERS)


def test_a_box_fills_exactly_its_cells():
    grid = solid_voxels(mesh_of(*box((0, 0, 0), (1, 0.3, 0.7))).triangles, 32)
    expected = np.zeros((32, 32, 32), bool)
    expected[:, 11:21, 4:28] = True
    np.testing.assert_array_equal(grid, expected)


def test_a_ball_fills_the_cells_that_it_touches():
    grid = solid_voxels(mesh_of(*ellipsoid((0, 0, 0), 0.5, sides=200)).triangles, 32)
    gap = np.linalg.norm(np.maximum(np.abs(CENTRES) - 1 / 64, 0), axis=-1)
    assert grid[gap < 0.499].all()
    assert not grid[gap > 0.501].any()


def test_an_open_box_stays_hollow():
    triangles = mesh_of(*box((0, 0, 0), (1, 1, 1))).triangles
    without_lid = triangles[(triangles[:, :, 1] < 0).any(axis=1)]
    assert solid_voxels(without_lid, 32).sum() == 32**3 - 30 * 31 * 30


@pytest.mark.parametrize("seed", range(4))
def test_surface_cells_agree_with_linear_programming(seed):
    triangle = np.random.default_rng(seed).uniform(-0.5, 0.5, (3, 3))
    grid = surface_voxels(triangle[None], 6)
    for cell in product(range(6), repeat=3):
        low = np.array(cell) / 6 - 0.5
        within = np.vstack([triangle.T, -triangle.T]), np.concatenate([low + 1 / 6, -low])
        assert grid[cell] == linprog(np.zeros(3), *within, np.ones((1, 3)), [1]).success


def test_points_lie_on_the_surface_and_spread_as_trimeshs_do():
    mesh = generated_mesh("chair")
    peer = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    points, faces = sample_surface(mesh.triangles, 20_000, np.random.default_rng(0))
    theirs = trimesh.sample.sample_surface(peer, 200_000, seed=0)[0]
    assert trimesh.proximity.closest_point(peer, points[:300])[1].max() < 1e-9
    np.testing.assert_allclose(points.mean(axis=0), peer.centroid, atol=0.003)
    np.testing.assert_allclose(np.cov(points.T), np.cov(theirs.T), atol=0.001)
    counts = np.bincount(faces, minlength=len(mesh.faces))
    np.testing.assert_allclose(counts, 20_000 * peer.area_faces / peer.area, atol=2)


def test_depths_agree_with_trimeshs_rays():
    mesh, camera = generated_mesh("mug"), camera_axes(30, 25)
    _, nearness = visible_faces(mesh.triangles, camera, 0.8, 32)
    down, right = ((np.indices((32, 32)) + 0.5) / 32 * 1.6 - 0.8).reshape(2, -1, 1)
    origins = right * camera[0] - down * camera[1] + 2 * camera[2]
    peer = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    hits, rays, _ = peer.ray.intersects_location(origins, np.tile(-camera[2], (len(origins), 1)))
    expected = np.full(len(origins), -np.inf)
    np.maximum.at(expected, rays, hits @ camera[2])
    np.testing.assert_allclose(nearness.ravel(), expected, atol=1e-6)


def test_a_ball_is_drawn_as_a_lit_disc():
    ball = mesh_of(*ellipsoid((0, 0, 0), 0.5, sides=200))
    images = views.rasterise(ball.triangles, {"size": 64, "azimuths": [0, 90], "elevation": 0})
    radius = np.hypot(*((np.indices((64, 64)) + 0.5) / 32 - 1))
    expected = 255 * (0.25 + 0.75 * np.sqrt(1 - radius[radius < 0.9] ** 2))
    np.testing.assert_allclose(images[:, radius < 0.9], [expected] * 2, atol=4)
    assert not images[:, radius > 1.03].any()


@pytest.mark.parametrize("label", ["mug", "chair", "airplane"])
def test_the_three_representations_line_up(label):
    rasters = rasterise_mesh(generated_mesh(label), RASTERS)
    points, settings = rasters["points"], RASTERS["views"]
    assert rasters["voxels"][tuple(((points + 0.5) * 32).astype(int).clip(0, 31).T)].all()
    assert KDTree(points).query(CENTRES[rasters["voxels"]])[0].max() < 0.12
    cameras = [camera_axes(azimuth, settings["elevation"]) for azimuth in settings["azimuths"]]
    for image, camera in zip(rasters["views"], cameras, strict=True):
        pixels = 64 + 64 * (points @ camera[[1, 0]].T) * [-1, 1] / half_width(cameras)
        assert binary_dilation(image)[tuple(pixels.astype(int).T)].all()
        assert KDTree(pixels).query(np.argwhere(image))[0].max() < 8


@pytest.mark.parametrize(
    "name",
    [
        "off_inside_out.off",
        "off_mixed_winding.off",
        "off_huge_offset.off",
        "off_tiny_scale.off",
        "off_far_unused_vertex.off",
        "off_concave_ngons.off",
        "obj_double_sided.obj",
        "stl_binary.stl",
    ],
)
def test_how_a_solid_was_saved_does_not_show(name):
    plain, other = rasters_of_file("off_plain.off"), rasters_of_file(name)
    np.testing.assert_array_equal(other["voxels"], plain["voxels"])
    np.testing.assert_allclose(other["views"].astype(int), plain["views"], atol=1)
    np.testing.assert_allclose(
        other["points"].mean(axis=0), plain["points"].mean(axis=0), atol=0.02
    )


@given(st.sampled_from(list(AXES)), st.sampled_from(list(AXES)), st.floats(1e-6, 1e6))
def test_any_source_axes_scale_and_offset_give_one_frame(up, front, scale):
    front = None if up[-1] == front[-1] else front
    rotation = upright_rotation(up, front)
    assert np.linalg.det(rotation) == pytest.approx(1)
    assert (rotation @ AXES[up]).tolist() == [0, 1, 0]
    assert front is None or (rotation @ AXES[front]).tolist() == [0, 0, 1]
    mesh = generated_mesh("mug")
    source = mesh_of((mesh.vertices @ rotation + [3, -5, 7]) * scale, mesh.faces)
    framed = to_frame(source, rotation)
    np.testing.assert_allclose(framed.vertices, mesh.vertices, atol=1e-9)
    np.testing.assert_allclose(framed.bounds.sum(axis=0), 0, atol=1e-9)
    assert framed.bounds.max() == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(3))
def test_a_freely_turned_cloud_fills_the_frame_as_a_mesh_does(seed):
    cloud = np.random.default_rng(seed).uniform(size=(200, 3)) * [5, 1, 2] + 7
    turn = Rotation.random(rng=seed).as_matrix()
    raster = files("points").fit(cloud, turn, {"count": 200})
    low, high = raster.min(axis=0), raster.max(axis=0)
    assert low + high == pytest.approx([0, 0, 0], abs=1e-6) and max(high - low) == pytest.approx(1)
