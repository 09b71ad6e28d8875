"""Searching with one depth view or a photo, and by the company that shapes keep."""

import csv

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from helpers import ball, generated_mesh
from shapecode.api import Collection, Geometric, Library, load
from shapecode.cli.main import main
from shapecode.collection.rows import Rows
from shapecode.embedders.backend import Backend
from shapecode.embedders.photos import cut_out
from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.depth_views import seen_points
from shapecode.geometry.frame import to_frame
from shapecode.geometry.rendering import visible_faces
from small_sets import class_folders

CAMERA = camera_axes(55, 30)
TURN = Rotation.from_rotvec([0.3, -2, 1]).as_matrix()


def test_a_camera_sees_the_near_half_of_a_ball_which_alone_is_a_depth_view():
    seen = seen_points(ball(4).triangles, CAMERA, 1.1, 64)
    assert np.linalg.norm(seen, axis=1) == pytest.approx(1, abs=0.005)
    assert (seen @ CAMERA[2] > 0).all() and len(seen) == pytest.approx(
        np.pi * (32 / 1.1) ** 2, rel=0.02
    )
    assert load(seen).is_depth_view and not load(ball(4).vertices).is_depth_view


def test_a_depth_view_finds_its_model_which_is_written_lying_on_it(tmp_path, capsys):
    paths = class_folders(models := tmp_path / "models", range(3))
    own = next(path for path in paths if path.parent.name == "chair")
    mesh = load(own).mesh
    centre, reach = mesh.bounds.mean(axis=0), np.linalg.norm(np.ptp(mesh.bounds, axis=0)) / 2
    seen = seen_points(mesh.triangles - centre, CAMERA, reach, 128) + centre
    seen += np.random.default_rng(0).normal(0, 0.004 * reach, seen.shape)
    np.savetxt(scan := tmp_path / "scan.xyz", 40 * seen @ TURN.T + 7)
    words = [
        "search",
        scan,
        "--in",
        models,
        "--code",
        "geometric",
        "-k",
        2,
        "--align",
        tmp_path / "out",
    ]
    assert main(list(map(str, words))) == 0
    assert capsys.readouterr().out.splitlines()[1].split(",")[2] == str(own)
    first, second = csv.DictReader((tmp_path / "out/aligned.csv").read_text().splitlines())
    assert float(first["scale"]) == pytest.approx(40, rel=0.01)
    assert float(first["misfit"]) < 0.01 < float(second["misfit"])
    matrix = np.array(
        [float(first[f"m{row}{column}"]) for row in range(3) for column in range(4)]
    ).reshape(3, 4)
    placed = trimesh.load(first["file"], process=False).vertices
    assert placed == pytest.approx(mesh.vertices @ matrix[:, :3].T + matrix[:, 3], abs=1e-3 * reach)
    assert np.abs(placed - (40 * mesh.vertices @ TURN.T + 7)).max() < 0.02 * 40 * reach
    assert Library("geometric").align(scan, own).transform[:3] == pytest.approx(matrix)


def test_an_object_is_cut_out_of_a_photo_of_a_desk(tmp_path):
    rng = np.random.default_rng(0)
    shown = (
        visible_faces(to_frame(generated_mesh("chair"), np.eye(3)).triangles, CAMERA, 0.8, 256)[0]
        >= 0
    )
    wall = np.linspace(200, 140, 256)[None, :, None] * np.ones((128, 1, 3))
    desk = rng.uniform(0.7, 1.1, (32, 4, 1)).repeat(4, 0).repeat(64, 1) * [170, 120, 80]
    photo = np.where(shown[..., None], [40, 70, 160], np.r_[wall, desk]).astype(np.uint8)
    found = cut_out(photo, Backend(device="cpu"))
    assert (found & shown).sum() > 0.85 * (found | shown).sum()
    for name, image in (("desk", photo), ("white", np.where(shown[..., None], photo, 255))):
        (tmp_path / name).mkdir()
        Image.fromarray(image.astype(np.uint8)).save(tmp_path / name / "a.png")
    on_desk, on_white = Library().encode(tmp_path).codes
    assert np.linalg.norm(on_desk - on_white) < 0.5  # unlike shapes are over 1 apart


def test_reranking_prefers_the_query_s_own_cluster_to_a_nearer_stranger():
    records = np.full(9, np.nan, Geometric().record_type)
    records["code"] = 0
    records["code"][:, 0] = [0, -1, -1.1, -1.2, -1.3, 1.15, 1.9, 2, 2.1]
    shapes = Collection(Rows.of(records), Geometric())
    plain, again = ([hit.name for hit in shapes.search(None, 4, one)[0]] for one in (False, True))
    assert plain == [1, 2, 5, 3] and set(again) == {1, 2, 3, 4}
