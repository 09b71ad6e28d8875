"""Clouds and shells as shapes to match, and a template laid on a collection."""

import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import procrustes
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA

from helpers import TESTS, ball, creature, mesh_of
from shapecode.api import ShapecodeError, match, register
from shapecode.api import matching as front
from shapecode.cli.main import main
from shapecode.cli.register import _is_result
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.deformable.layouts import cut
from shapecode.geometry.arap import Cells
from shapecode.geometry.cloud_mesh import cloud_mesh
from shapecode.geometry.mesh import area_vectors
from shapecode.geometry.sampling import sample_surface
from shapecode.geometry.surface import Surface
from shapecode.io.derived import origin_mark
from shapecode.io.writing import write_off, write_ply
from shapecode.matching.registration import pair as registering
from shapecode.matching.registration.fitting import fit_template
from shapecode.matching.registration.shape_space import shape_space
from shapecode.matching.settings import DrapeSettings
from shapecode.storage.records import read_rows


def animal(pose):
    return creature("quadruped", pose)[0]


QUICK = {"guesses": 300, "starts": 3, "pieced_starts": 0, "finalists": 1}
TEMPLATE = animal(0)
SIZE = np.sqrt(TEMPLATE.area)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(front, "DrapeSettings", lambda: DrapeSettings(**QUICK))


def samples(mesh, count):
    return sample_surface(mesh.triangles, count, np.random.default_rng(0))


def test_a_sampled_ball_gets_its_area_and_volume_and_half_of_it_a_rim():
    points = samples(ball(), 3000)[0]
    whole, half = cloud_mesh(points + 1e6), cloud_mesh(points[points[:, 2] > 0])
    triangles = whole.triangles - 1e6
    assert whole.area == pytest.approx(4 * np.pi, rel=0.02)
    assert (area_vectors(triangles) * triangles[:, 0]).sum() == pytest.approx(4 * np.pi, rel=0.03)
    assert Surface.of(whole).widest_opening < 0.2
    assert Surface.of(half).widest_opening == pytest.approx(np.sqrt(2 * np.pi), rel=0.35)


def test_a_slit_is_not_a_cut():
    sphere = ball(3)
    above = sphere.triangles.mean(axis=1)[:, 2] > 0
    apart = (above & (sphere.triangles.mean(axis=1)[:, 0] > 0.5))[:, None]
    vertices = np.vstack([sphere.vertices, sphere.vertices * 1.001])
    corners = sphere.faces + len(sphere.vertices) * (
        apart & (sphere.vertices[sphere.faces][..., 0] > 0.6)
    )
    assert Surface.of(mesh_of(vertices, corners)).widest_opening < 0.15


def test_a_cloud_with_an_invalid_point_is_matched_row_by_row():
    points, faces = samples(animal(1), 4000)
    found = match(np.r_[[[np.nan] * 3], points], TEMPLATE, settings=QUICK)
    gaps = TEMPLATE.vertices[found.dense[1:]] - TEMPLATE.triangles[faces].mean(axis=1)
    assert np.linalg.norm(gaps, axis=1).mean() < 0.035 * SIZE and found.part == "neither"
    with pytest.raises(ShapecodeError, match="too few to match"):
        match(points[:100], TEMPLATE)


def test_a_body_of_overlapping_shells_is_matched_as_one():
    body = animal(1)
    heights, count = TEMPLATE.triangles.mean(axis=1)[:, 2], len(body.vertices)
    low, high = np.quantile(heights, [0.45, 0.55])
    outer = (
        body.vertices
        + 0.003 * SIZE * trimesh.Trimesh(body.vertices, body.faces, process=False).vertex_normals
    )
    shells = (
        np.vstack([body.vertices, outer]),
        np.vstack([body.faces[heights < high], body.faces[heights > low] + count]),
    )
    assert Surface.of(mesh_of(*shells)).kept_share < 0.7
    found = match(shells, TEMPLATE, settings=QUICK)
    gaps = TEMPLATE.vertices[found.dense] - np.tile(TEMPLATE.vertices, (2, 1))
    assert np.linalg.norm(gaps, axis=1).mean() < 0.035 * SIZE


def test_the_command_lays_the_template_carries_its_data_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    red = np.arange(len(TEMPLATE.vertices)).astype(np.uint8)
    write_ply(Path("t.ply"), TEMPLATE.vertices, TEMPLATE.faces, red=red, green=red, blue=red)
    sides = np.where(TEMPLATE.vertices[:, 0] > 0, "left", "right")
    Path("sides.txt").write_text("\n".join(sides))
    Path("marks.txt").write_text("Landmarks\n=tip 5\n700 heel\n")
    Path("scans").mkdir()
    truths, orders = {}, {}
    for pose in (1, 2):
        mesh, orders[pose] = disguise(animal(pose), "", pose)
        write_off(Path(f"scans/{pose}.off"), 1000 * mesh.vertices, mesh.faces)
        truths[pose] = trimesh.Trimesh(1000 * mesh.vertices, mesh.faces, process=False)
    Path("scans/bad.off").write_text("OFF")
    words = ["register", "t.ply", "scans", "-o", "scans/out"]
    words += ["--labels", "sides.txt", "--landmarks", "marks.txt"]
    assert main(words) == 1 and "bad.off" in capsys.readouterr().err
    for pose, target in truths.items():
        laid = trimesh.load(f"scans/out/{pose}.ply", process=False)
        true = target.vertices[orders[pose].argsort()]
        assert (laid.faces == TEMPLATE.faces).all() and (
            laid.visual.vertex_colors[:, 0] == red
        ).all()
        assert np.linalg.norm(laid.vertices - true, axis=1).mean() < 0.025 * 1000 * SIZE
        assert trimesh.proximity.closest_point_naive(target, laid.vertices[::150])[1].max() < 1e-2
        assert (laid.area_faces < 0.01 * 1e6 * TEMPLATE.face_areas).mean() < 0.005
        forward, back = (np.loadtxt(f"scans/out/{pose}.{way}.txt", int) for way in ("map", "back"))
        assert (back[forward] == np.arange(len(forward))).mean() > 0.5
        skin_points = np.loadtxt(f"scans/out/{pose}.labels.txt", str)
        assert (skin_points == sides[orders[pose]]).mean() > 0.93
        _, tip, _ = csv.reader(Path(f"scans/out/{pose}.landmarks.csv").read_text().splitlines())
        assert tip[0] == "'=tip" and np.array(tip[1:], float) == pytest.approx(laid.vertices[5])
    space = np.load("scans/out/collection/shape_space.npz")
    lines = Path("scans/out/collection/procrustes.tps").read_text().splitlines()
    assert (lines[0], lines[-1]) == (f"LM3={len(red)}", "ID=2")
    assert np.loadtxt(lines[1 : len(red) + 1]) == pytest.approx(space["aligned"][0])

    before = {path: path.read_bytes() for path in Path("scans/out").glob("*.*")}
    monkeypatch.setattr(registering, "register_pair", None)
    Path("scans/bad.off").unlink()
    assert main(words) == 0
    assert {path: path.read_bytes() for path in Path("scans/out").glob("*.*")} == before


def test_what_a_partial_target_lacks_keeps_its_size():
    piece, kept = cut(TEMPLATE, np.random.default_rng(1))
    laid = register(TEMPLATE, [piece], part="target").specimens[0]
    lacking = ~np.isin(TEMPLATE.faces, kept).any(axis=1)
    areas = mesh_of(laid.vertices, TEMPLATE.faces).face_areas
    assert areas[lacking].sum() == pytest.approx(TEMPLATE.face_areas[lacking].sum(), rel=0.25)
    assert np.median(laid.vertex_confidence[TEMPLATE.faces[lacking]]) == 0


def test_stretch_is_measured_from_the_template_itself():
    surface = Surface.of(TEMPLATE)
    tall = Surface.of(mesh_of(TEMPLATE.vertices * [1, 1.8, 1], TEMPLATE.faces))
    laid = fit_template(surface, tall, tall.vertices, np.ones(len(tall.vertices), bool), True)
    a, b = Cells.of_mesh(surface.vertices, surface.faces).near
    before, after = (
        np.linalg.norm(one.vertices[a] - one.vertices[b], axis=1) for one in (surface, tall)
    )
    assert laid.stretch == pytest.approx(np.abs(np.log(after / before)).mean(), rel=0.15)


def test_a_target_beside_its_own_result_is_still_a_target(tmp_path):
    (target := tmp_path / "a.off").touch()
    write_ply(tmp_path / "a.ply", TEMPLATE.vertices, comments=[origin_mark(target)])
    names = ("a.off", "a.ply", "a.obj", "a.landmarks.csv", "b.off")
    assert [name for name in names if not _is_result(tmp_path / name, tmp_path)] == [
        "a.off",
        "b.off",
    ]


def spoil(monkeypatch, target, always):
    """The direct fit to this target is turned round, and with `always` so is the second try."""
    real = registering.register_pair

    def failing(template, given, part, settings, hint):
        found = real(template, given, part, settings, hint)
        if template.mesh is TEMPLATE and given.mesh is target and (always or hint is None):
            return found._replace(confidence=0.1, vertices=found.vertices[::-1])
        return found

    monkeypatch.setattr(registering, "register_pair", failing)


def test_a_failed_specimen_is_repaired_by_way_of_a_sound_one(monkeypatch):
    targets = [animal(pose) for pose in (1, 2)]
    spoil(monkeypatch, targets[1], always=False)
    repaired = register(TEMPLATE, targets, keep_clutter=True).specimens[1]
    assert repaired.via == 0 and not repaired.failed and repaired.cycle_gap < 0.03
    assert np.linalg.norm(repaired.vertices - targets[1].vertices, axis=1).mean() < 0.03 * SIZE


def test_a_helper_does_not_lend_its_confidence(monkeypatch):
    targets = [animal(pose) for pose in (1, 2)]
    spoil(monkeypatch, targets[1], always=True)
    helper, other = register(TEMPLATE, targets, keep_clutter=True).specimens.values()
    assert not helper.failed and other.confidence <= 0.1 and other.cycle_gap > 0.05


def test_the_shape_space_agrees_with_scipy_and_scikit_learn_and_ignores_failures():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(30, 3))
    shapes = base + 0.1 * rng.normal(size=(7, 30, 3))
    shapes[6] = rng.normal(size=(30, 3))
    moved = shapes @ Rotation.random(7, rng=rng).as_matrix() * rng.uniform(1, 9, (7, 1, 1)) + 5
    space = shape_space(moved, np.arange(7) < 6, base)
    unit = space.mean / np.linalg.norm(space.mean)
    for shape, aligned in zip(shapes[:6], space.aligned, strict=False):
        assert 1 - (aligned * unit).sum() ** 2 == pytest.approx(
            procrustes(space.mean, shape)[2], rel=1e-4
        )
    peer = PCA(5).fit(space.aligned[:6].reshape(6, -1))
    assert space.variances == pytest.approx(peer.explained_variance_)
    assert abs(space.scores) == pytest.approx(abs(peer.transform(space.aligned.reshape(7, -1))))


def test_a_second_run_adds_its_specimens_under_the_names_of_their_files(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(TESTS / "released/0.4.0/registered", "out")  # it holds b1 and b2
    Path("out/collection/kept").mkdir(exist_ok=True)
    laid = trimesh.load("out/b1.ply", process=False)
    for number, name in enumerate(["t", "b1", "a b", "a_b"]):
        write_off(Path(f"{name}.off"), laid.vertices * [1, 1 + number / 20, 1], laid.faces)
    assert main(["register", "t.off", "b1.off", "a b.off", "a_b.off", "-o", "out"]) == 0
    Path("a_b.off").rename("moved.off")
    Path("out/b2.ply").unlink()
    assert main(["register", "t.off", "a b.off", "-o", "out"]) == 0
    names = ["b1", "b1-2", "a_b", "a b"]
    assert read_rows(Path("out/collection/quality.csv")).specimen.tolist() == names
    assert np.load("out/collection/shape_space.npz")["names"].tolist() == names
    ids = re.findall("ID=(.*)", Path("out/collection/procrustes.tps").read_text())
    assert ids == ["b1", "b1-2", "a_b", "a%20b"]
    assert main(["register", "t.off", "moved.off", "-o", "out"]) == 0
    assert read_rows(Path("out/collection/quality.csv")).specimen.tolist() == [
        "b1",
        "b1-2",
        "a b",
        "moved",
    ]
    write_off(Path("t.off"), TEMPLATE.vertices, TEMPLATE.faces)
    assert main(["register", "t.off", "b1.off", "-o", "out"]) == 1
    assert "registered with another template" in capsys.readouterr().err
