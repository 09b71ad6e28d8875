"""Point clouds, voxel grids and views, as users give them."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from helpers import DEFAULTS, SCAN_FILES, generated_mesh
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.isosurface import voxel_surface
from shapecode.geometry.local_features import POSE_FREE, local_features
from shapecode.io.pictures import read_picture
from shapecode.metrics.likeness import intersection_over_union
from shapecode.representations import rasterise_mesh
from shapecode.representations.shapes import formats_of, rasterise_shape
from shapecode.shape.loading import load
from shapecode.support.errors import BadFileError
from shapecode.training.orienter import COMPOSED, coarse_grids, turned_cells

CHAIR = generated_mesh("chair")
RASTERS = rasterise_mesh(CHAIR, DEFAULTS["rasters"])
FORMATS = formats_of(DEFAULTS["rasters"])


def as_trained(shape, name, rotation=AXIS_ROTATIONS[0]):
    rasters = DEFAULTS["rasters"]
    return rasterise_shape(load(shape, formats=FORMATS), rotation, {name: rasters[name]})[name]


def in_order(points):
    return points[np.lexsort(points.T)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xyz", b"1 2 3\n1 2 3", "one place"),
        ("a.xyz", b"1 nan 3\n1 2 inf", "no valid point"),
        ("a.npy", np.random.default_rng(0).random((8, 1024, 3)), "several clouds"),
        ("a.npy", np.ones((64, 64, 3), np.uint8), "a picture"),
        ("a.binvox", b"#binvox 1\ndim 2 2 2\ndata\n\x01\x07", "cut short"),
        ("a.binvox", b"#binvox 1\ndim 2 2 2\ndata\n\x00\x08", "no voxel"),
        ("a.npy", np.array([{}]), "plain numbers"),
        ("a.npy", np.ones((9, 2)), r"\(9, 2\) is not points"),
        ("a.npy", np.full((8, 8, 8), -0.5), "between 0 and 1"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, name, content, cause):
    path = tmp_path / name
    path.write_bytes(content) if isinstance(content, bytes) else np.save(path, content)
    with pytest.raises(BadFileError, match=f"{name}: .*{cause}"):
        load(path, formats=FORMATS)


def test_binvox_has_the_axes_that_trimesh_gives_it(tmp_path):
    (tmp_path / "a.binvox").write_bytes(
        trimesh.voxel.VoxelGrid(RASTERS["voxels"]).export(file_type="binvox")
    )
    np.testing.assert_array_equal(
        load(tmp_path / "a.binvox", formats=FORMATS).data, RASTERS["voxels"]
    )


def test_a_training_raster_is_taken_as_it_is():
    for name in ("voxels", "views"):
        np.testing.assert_array_equal(as_trained(RASTERS[name], name), RASTERS[name])
    np.testing.assert_array_equal(
        in_order(as_trained(RASTERS["points"], "points")), in_order(RASTERS["points"])
    )


@pytest.mark.parametrize("count", [300, 50_000])
def test_a_cloud_of_any_size_and_scale_is_framed(count):
    cloud = trimesh.sample.sample_surface(
        trimesh.Trimesh(CHAIR.vertices, CHAIR.faces), count, seed=0
    )[0]
    points = as_trained(1000 * cloud + 7, "points")
    assert points.shape == (1024, 3) and len(np.unique(points, axis=0)) == min(count, 1024)
    np.testing.assert_allclose([points.min(axis=0), points.max(axis=0)], CHAIR.bounds, atol=0.06)


def test_a_finer_grid_with_a_margin_gives_the_training_voxels():
    fine = rasterise_mesh(CHAIR, {"voxels": {"resolution": 128}})["voxels"]
    ours = as_trained(np.pad(fine, [(0, 9), (30, 2), (5, 5)]).astype(np.float32), "voxels")
    assert intersection_over_union(ours[None], RASTERS["voxels"][None]) > 0.97


@pytest.mark.parametrize("turn", range(24))
def test_grids_turn_as_their_mesh_does(turn):
    turned = as_trained((CHAIR.vertices, CHAIR.faces), "voxels", AXIS_ROTATIONS[turn])
    np.testing.assert_array_equal(
        as_trained(RASTERS["voxels"], "voxels", AXIS_ROTATIONS[turn]), turned
    )
    before, after = (
        coarse_grids(["voxels"], {"voxels": grid}) for grid in (RASTERS["voxels"], turned)
    )
    assert before[:, turned_cells()[turn]].equal(after)
    np.testing.assert_array_equal(
        AXIS_ROTATIONS[COMPOSED[turn]], AXIS_ROTATIONS[turn] @ AXIS_ROTATIONS
    )


def test_views_are_taken_in_numbered_order_and_on_any_plain_background(tmp_path):
    for azimuth, view in zip((30, 120, 210, 300), RASTERS["views"], strict=True):
        on_white = np.where(view == 0, 255, view).astype(np.uint8).repeat(2, 0).repeat(2, 1)
        Image.fromarray(on_white).convert("RGB").save(tmp_path / f"view_{azimuth}.png")
    assert (as_trained(tmp_path, "views") == RASTERS["views"]).mean() > 0.995
    (tmp_path / "view_30.png").unlink()
    with pytest.raises(BadFileError, match="3 images, but the model takes a shape as 4 views"):
        load(tmp_path, formats=FORMATS)


@pytest.mark.parametrize("label", ["chair", "car", "mug"])
@pytest.mark.parametrize("background", [0, 255])
def test_pictures_are_cropped_centred_and_scaled_as_training_views(tmp_path, label, background):
    mesh, settings, rng = (
        generated_mesh(label),
        DEFAULTS["rasters"]["views"],
        np.random.default_rng(0),
    )
    for number, view in enumerate(
        rasterise_mesh(mesh, {"views": settings | {"size": 512}})["views"]
    ):
        crop = (whole := Image.fromarray(view)).crop(whole.getbbox())
        crop = np.asarray(crop.resize((crop.size * rng.uniform(0.5, 2, 1)).astype(int).tolist(), 0))
        picture = np.pad(crop, rng.integers(0, 300, (2, 2)) * (number > 0))
        Image.fromarray(np.where(picture, picture.clip(0, 240), background)).save(
            tmp_path / f"{number}.png"
        )
    truth = rasterise_mesh(mesh, {"views": settings})["views"]
    assert intersection_over_union(as_trained(tmp_path, "views")[None] > 30, truth[None] > 30) > 0.8


def test_a_large_picture_is_reduced_and_stood_upright(tmp_path):
    picture = np.zeros((2500, 100), np.uint8)
    picture[:1000] = 200
    (exif := Image.Exif())[0x0112] = 6  # to be turned a quarter clockwise
    Image.fromarray(picture).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(read_picture(tmp_path / "a.png"), np.rot90(picture[::2, ::2], -1))


@pytest.mark.parametrize("suffix", [".binvox", ".npy"])
def test_a_large_grid_is_cropped_and_pooled(tmp_path, suffix):
    small = np.random.default_rng(0).random((150, 5, 7)) < 0.5
    grid = np.zeros((320, 20, 30), bool)
    grid[9:309:2, 3:13:2, 1:15:2] = small
    path = tmp_path / f"a{suffix}"
    runs = np.c_[grid.swapaxes(1, 2).ravel(), np.ones(grid.size)].astype(np.uint8).tobytes()
    np.save(path, grid) if suffix == ".npy" else path.write_bytes(
        b"#binvox 1\ndim 320 30 20\ndata\n" + runs
    )
    np.testing.assert_array_equal(load(path, formats=FORMATS).data, small)


def test_a_trimesh_scene_of_points_and_cameras_is_a_cloud():
    given = load(trimesh.load(SCAN_FILES / "points_and_cameras.glb"), formats=FORMATS)
    np.testing.assert_allclose(given.data, np.loadtxt(SCAN_FILES / "clean.xyz"), atol=1e-5)


def test_a_grids_surface_is_closed_and_wound_outwards():
    mesh = voxel_surface(np.ones((16, 16, 16), bool))
    peer = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert peer.is_watertight and peer.volume == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(peer.bounds, [[-0.5] * 3, [0.5] * 3])


def test_local_features_see_a_plane_and_the_leading_ones_ignore_pose():
    flat = np.random.default_rng(0).uniform(-0.5, 0.5, (2048, 3)) * [1, 0, 1]
    upright, turned = (local_features(flat @ turn.T).values for turn in AXIS_ROTATIONS[[0, 9]])
    np.testing.assert_allclose(upright[:, :POSE_FREE], turned[:, :POSE_FREE], atol=0.02)
    # Under a Gaussian of width 0.1, far from the rim: no spread across the plane, and 1 along it.
    inner = upright[np.abs(flat).max(axis=1) < 0.15].mean(axis=0)
    np.testing.assert_allclose(inner[14:18], [0, 1, 1, np.log(2 * np.pi * 0.01)], atol=0.1)
