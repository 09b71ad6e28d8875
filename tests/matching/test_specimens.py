"""What real collections hold: left and right bones, hollow scans, open patches, mixed units."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import ball, creature, mesh_of
from shapecode.api import load, match, register
from shapecode.cli.main import main
from shapecode.geometry.cavities import cavity_faces
from shapecode.geometry.mesh import MIRROR
from shapecode.io.writing import write_off
from shapecode.storage.records import read_rows

BALL = ball(4)
KNOBS = np.array([[0.6, 0, 0.8], [0, 0.8, 0.6], [-0.8, 0.36, -0.48], [0, -1, 0]])
MARKS = (BALL.vertices @ KNOBS.T).argmax(axis=0)
TURN = Rotation.from_rotvec([1, 2, 0.5]).as_matrix()


def bone(seed=None):
    """A long body with four unlike knobs, which is not its own mirror image."""
    heights = np.array([1.1, 0.6, 0.8, 0.35])
    if seed is not None:
        heights *= np.random.default_rng(seed).uniform(0.9, 1.1, 4)
    radii = 1 + np.exp(14 * (BALL.vertices @ KNOBS.T - 1)) @ heights
    return BALL.vertices * radii[:, None] * [10, 13, 22]


def test_match_warns_of_a_mirror_image_only():
    left, right = (match((bone(), BALL.faces), (bone(1) * by, BALL.faces)) for by in (MIRROR, 1))
    assert left.mirrored and "mirror images" in left.warning
    assert not right.mirrored and right.warning is None


def test_a_symmetric_body_is_not_reflected_even_onto_its_reflected_pose():
    body = creature("quadruped", 2)[0]
    assert not match(body, (body.vertices * MIRROR, body.faces)).mirrored


def test_a_collection_with_a_left_bone_other_units_and_a_second_template(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    truths = {"a": bone(1), "b": bone(2), "left": bone(3) * MIRROR, "metres": bone(4) / 1000}
    for name, vertices in truths.items():
        write_off(Path(f"scans/{name}.off"), vertices @ TURN, BALL.faces)
    for name, seed in (("first", None), ("second", 5), ("third", 6)):
        write_off(Path(f"{name}.off"), bone(seed), BALL.faces)
        # The first template has one landmark far astray, which the other two outvote.
        marks = np.r_[MARKS[:3], MARKS[0] if seed is None else MARKS[3]]
        rows = "".join(f"{x} {y} {z}\n" for x, y, z in bone(seed)[marks])
        Path(f"{name}.tps").write_text(f"LM3=4\n{rows}")
    words = ["register", "first.off", "scans", "-o", "out", "--also", "second.off", "third.off"]
    assert main(words) == 0
    said = capsys.readouterr().err
    assert "left.off: it is a mirror image" in said and "metres: it is 0.00" in said
    quality = read_rows(Path("out/collection/quality.csv")).set_index("specimen")
    assert quality.mirrored.to_dict() == {"a": 0, "b": 0, "left": 1, "metres": 0}
    assert not quality.failed.any() and (quality.cycle_gap < 0.02).all()
    for name, vertices in truths.items():
        found = np.loadtxt(f"out/{name}.landmarks.tps", skiprows=1, max_rows=4)
        gaps = np.linalg.norm(found - vertices[MARKS] @ TURN, axis=1)
        assert gaps.max() < 0.04 * np.ptp(vertices)
    space = np.load("out/collection/shape_space.npz")
    assert np.linalg.norm(space["aligned"] - space["mean"], axis=(1, 2)).max() < 0.05
    plus = load("out/collection/pc1_plus.ply").mesh.vertices - space["mean"]
    assert np.linalg.norm(plus) == pytest.approx(2 * np.sqrt(space["variances"][0]), rel=1e-3)


def test_a_hollow_bone_is_fitted_on_its_outer_surface():
    count = len(BALL.vertices)
    hollow = np.r_[bone(1), 0.85 * bone(1)], np.r_[BALL.faces, BALL.faces[:, ::-1] + count]
    assert (cavity_faces(mesh_of(*hollow)) == (hollow[1] >= count).all(axis=1)).all()
    done = register((bone(), BALL.faces), [hollow], landmarks=bone()[MARKS])
    assert not done.specimens[0].failed and (done.specimens[0].forward < count).all()
    assert np.linalg.norm(done.landmarks[0] - bone(1)[MARKS], axis=1).max() < 2


def test_an_open_patch_lands_on_a_wider_open_scan():
    along = BALL.triangles.mean(axis=1) @ [0.3, 0.5, 0.81]
    patch, scan = (bone(), BALL.faces[along > 0.45]), (bone(1) @ TURN, BALL.faces[along > -0.5])
    done = register(patch, [scan], keep_clutter=True, landmarks=bone()[MARKS[:2]])
    assert done.specimens[0].part == "source"
    assert np.linalg.norm(done.landmarks[0] - bone(1)[MARKS[:2]] @ TURN, axis=1).max() < 3


def test_a_vertex_that_is_not_finite_costs_only_its_own_faces(tmp_path):
    vertices = bone()
    vertices[100] = np.nan
    write_off(tmp_path / "a.off", vertices, BALL.faces)
    mesh, sound = load(tmp_path / "a.off").mesh, ~(BALL.faces == 100).any(axis=1)
    assert len(mesh.vertices) == len(vertices) and np.array_equal(mesh.faces, BALL.faces[sound])
