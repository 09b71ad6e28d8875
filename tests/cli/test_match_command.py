import json

import numpy as np
import pytest
import trimesh

from helpers import MESH_FILES, ball, creature
from shapecode.cli.main import main
from shapecode.datasets.deformable.disguise import disguise
from shapecode.geometry.primitives import box, join, lathe
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_off
from shapecode.matching.settings import matcher_settings
from shapecode.studies.drc.score import GeodesicError

MESH, MIRRORED = creature()
V, F = MESH.vertices, MESH.faces
QUICK = {"guesses": 100, "starts": 2, "pieced_starts": 0, "finalists": 1}
UNTIDY = {
    "holes": (V, np.delete(F, np.s_[::150], axis=0)),
    "fins on edges": (
        np.vstack([V, V[F[::400, 0]] + 0.01]),
        np.vstack([F, np.column_stack([F[::400, :2], len(V) + np.arange(len(F[::400]))])]),
    ),
    "unused vertices first": (np.vstack([V[:50] + 40, V]), F + 50),
    "repeated vertices": (np.vstack([V, V]), F + len(V) * (np.arange(len(F)) % 2)[:, None]),
    "zero-area faces": (V, np.vstack([F[:30, [0, 0, 1]], F])),
    "a stray piece first": join([box((2, 0, 0), (0.05, 0.05, 0.05)), (V, F)]),
    "inward normals": (V, F[:, ::-1]),
    "millimetres": (1000 * V + 5e4, F),
}


@pytest.fixture(autouse=True)
def quick_search(monkeypatch):
    def quick(method, own):
        return matcher_settings(method, (QUICK if method == "drape" else {}) | own)

    monkeypatch.setattr("shapecode.api.matching.matcher_settings", quick)


def run_match(tmp_path, source, target, *options):
    return main(["match", str(source), str(target), "-o", str(tmp_path / "map.txt"), *options])


@pytest.fixture
def clean(tmp_path):
    write_off(tmp_path / "clean.off", V, F)
    return tmp_path / "clean.off"


@pytest.mark.parametrize("method", ["drape", "drc"])
@pytest.mark.parametrize("untidy_is_source", [True, False])
@pytest.mark.parametrize("fault", [*UNTIDY, "soup"])
def test_untidy_meshes_match_in_their_files_own_numbering(
    tmp_path, clean, fault, untidy_is_source, method
):
    untidy = tmp_path / ("untidy.stl" if fault == "soup" else "untidy.off")
    if fault == "soup":
        trimesh.Trimesh(V, F, process=False).export(untidy)
    else:
        write_off(untidy, *UNTIDY[fault])
    files = (untidy, clean) if untidy_is_source else (clean, untidy)
    assert run_match(tmp_path, *files, "--method", method) == 0
    mapped = np.loadtxt(tmp_path / "map.txt", int)
    source, target = (read_mesh(file).vertices for file in files)
    source, target = (
        (points - 5e4) / 1000 if points.min() > 1e4 else points for points in (source, target)
    )
    assert len(mapped) == len(source)
    # Within two edges. A map in the wrong numbering is off by about 0.6.
    assert np.median(np.linalg.norm(target[mapped] - source, axis=1)) < 0.07


def test_details_and_picture(tmp_path, clean):
    posed, _ = creature(pose=1)
    write_off(tmp_path / "$posed^$.off", posed.vertices, posed.faces)
    extras = ["--details", str(tmp_path / "d.json"), "--picture", str(tmp_path / "new/p.PNG")]
    assert run_match(tmp_path, clean, tmp_path / "$posed^$.off", "--method", "RAVAC", *extras) == 0
    details = json.loads((tmp_path / "d.json").read_text())
    ours, theirs = np.array(details["anchors"]).T
    assert set(ours) <= set(details["source_features"]["vertices"])
    tips = GeodesicError(posed).between(theirs, np.stack([ours, MIRRORED[ours]])).min(axis=0)
    assert np.median(tips) < 0.05
    assert (tmp_path / "new/p.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("solid", "reason"),
    [
        (join([(V, F), (V + 3, F)]), "separate pieces"),
        ((ball().vertices, ball().faces), "nothing protrudes"),
        (box((0, 0, 0), (1, 2, 3)), "too few"),
        (
            lathe((0, 0, 0), (0, 9, 0), [(s, 0.1) for s in np.linspace(0, 1, 99)]),
            "not poses of similar",
        ),
    ],
)
def test_where_no_map_exists_it_says_why(tmp_path, clean, capsys, solid, reason):
    write_off(tmp_path / "odd.off", *solid)
    assert run_match(tmp_path, clean, tmp_path / "odd.off") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line and "odd.off" in line
    assert not (tmp_path / "map.txt").exists()


def test_a_result_never_replaces_a_mesh(clean):
    before = clean.read_bytes()
    assert main(["match", str(clean), str(MESH_FILES / "ok/off_plain.off"), "-o", str(clean)]) == 1
    assert main(["match", str(clean), str(clean), "-o", str(clean)]) == 1
    assert clean.read_bytes() == before


def test_the_default_method_carries_labels_and_colours(tmp_path, capsys):
    rest, posed = creature("quadruped")[0], creature("quadruped", 1)[0]
    source, order = disguise(posed, "source", 0)
    write_off(tmp_path / "source.off", source.vertices, source.faces)
    colours = (255 * (rest.vertices - rest.bounds[0]) / np.ptp(rest.bounds, axis=0)).astype("u1")
    target = trimesh.Trimesh(rest.vertices, rest.faces, vertex_colors=colours, process=False)
    target.export(tmp_path / "target.ply")
    labels = np.where(rest.vertices[:, 0] > 0, "left side", "right side")
    np.savetxt(tmp_path / "in.txt", labels, "%s")
    names = {
        "--colours": "o.ply",
        "--confidence": "c.txt",
        "--details": "d.json",
        "--labels": "in.txt",
    }
    options = [word for flag, name in names.items() for word in (flag, str(tmp_path / name))]
    files = tmp_path / "source.off", tmp_path / "target.ply"
    assert run_match(tmp_path, *files, *options, str(tmp_path / "out.txt")) == 0
    assert capsys.readouterr().err == ""
    assert ((tmp_path / "out.txt").read_text().splitlines() == labels[order]).mean() > 0.95
    painted = trimesh.load_mesh(tmp_path / "o.ply", process=False)
    assert np.allclose(painted.vertices, source.vertices, atol=1e-6)
    assert np.abs(painted.visual.vertex_colors[:, :3] - colours[order].astype(int)).mean() < 4
    assert np.loadtxt(tmp_path / "c.txt").shape == order.shape
    details = json.loads((tmp_path / "d.json").read_text())
    assert (
        details["method"] == "drape" and details["confidence"] > 0.9 > 0.1 > details["distortion"]
    )
    assert len(details["anchors"]) == len(details["source_features"]["labels"])


def test_a_failed_match_is_written_with_a_warning(tmp_path, clean, capsys):
    other = creature("quadruped")[0]
    write_off(tmp_path / "other.off", other.vertices, other.faces)
    (tmp_path / "marks.txt").write_text("5 7\n")
    options = "--part", "neither", "--landmarks", str(tmp_path / "marks.txt")
    assert run_match(tmp_path, clean, tmp_path / "other.off", *options) == 0
    assert "may have failed" in capsys.readouterr().err
    assert np.loadtxt(tmp_path / "map.txt", int)[5] == 7


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--landmarks map.txt", "must not replace"),
        ("--labels in.txt in.txt", "must not replace"),
        ("--texture clean.off", "must not replace"),
        ("--confidence map.txt", "of its own"),
        ("--colours out.obj", "ending in .ply"),
        ("--colours out.ply", "clean.off: no colour"),
        ("--texture out.obj", "clean.off: no texture"),
        ("--method drc --confidence c.txt", "need the method drape"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(
    tmp_path, clean, capsys, monkeypatch, options, reason
):
    monkeypatch.chdir(tmp_path)
    assert run_match(tmp_path, clean, clean, *options.split()) == 1
    assert reason in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [clean]
