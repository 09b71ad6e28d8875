import zipfile
from pathlib import Path

import numpy as np
import pytest

from helpers import creature, real_data
from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.deformable.layouts import read_indices
from shapecode.datasets.deformable.parts import part_named
from shapecode.datasets.selection import select_sets
from shapecode.datasets.settings import AlteredSettings, CreatureSettings
from shapecode.geometry.geodesics import Graph
from shapecode.io.writing import write_off
from shapecode.runner.settings import Settings
from shapecode.storage.records import read_rows, write_json
from shapecode.studies.drc import score
from shapecode.studies.drc.score import GeodesicError
from shapecode.studies.drc.stages import generate_creatures
from shapecode.studies.drc.tables import score_table
from shapecode.studies.settings import MatchingSettings
from shapecode.support.bundle import bundled_yaml

ROWS = bundled_yaml("config/deformable.yaml")
MESH, _ = creature()


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("creatures")
    generate_creatures(folder, 0, CreatureSettings(individuals=1))
    return select_sets(
        Settings().sets("deformable"),
        MatchingSettings().sets,
        AlteredSettings(),
        0,
        Path("absent"),
        folder,
    )


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("tip of head/mouth", "head"),
        ("junction of head and neck", "body"),
        ("junction between tail and body", "tail"),
        ("tip of back left leg", "foot"),
        ("knee in right leg", "body"),
        ("heel in left leg", "foot"),
        ("middle finger(left)", "hand"),
    ],
)
def test_landmark_names_give_parts(name, part):
    assert part_named(name) == part


def test_a_disguise_keeps_the_shape_and_hides_numbering_and_placement():
    (first, original), (_, other) = disguise(MESH, "a", 0), disguise(MESH, "b", 0)
    assert (original == other).mean() < 0.01
    assert sorted(original[first.faces].tolist()) == sorted(MESH.faces.tolist())
    assert (original[first.faces] == MESH.faces).all(axis=1).mean() < 0.01
    ours, theirs = (v - v.mean(axis=0) for v in (first.vertices, MESH.vertices[original]))
    turn = np.linalg.lstsq(theirs, ours)[0]
    np.testing.assert_allclose(turn @ turn.T, np.eye(3), atol=1e-9)
    assert np.linalg.det(turn) > 0 and np.trace(turn) < 2.9


def test_generated_poses_are_closed_nearly_isometric_and_mirrored_by_their_landmarks(generated):
    benchmark = load_benchmark(generated["creatures"])
    assert len(benchmark.pairs) == 6
    for pair in benchmark.pairs:
        marks = benchmark.specimens[pair.source].landmarks
        meshes = [benchmark.specimens[name].load() for name in (pair.source, pair.target)]
        assert len(meshes[0].vertices) - len(meshes[0].faces) // 2 == 2
        ours, theirs = (GeodesicError(mesh).among(marks.vertices) for mesh in meshes)
        assert np.abs(ours - theirs).mean() < 0.06 * ours.mean()
        assert np.abs(ours - ours[marks.mirrored][:, marks.mirrored]).mean() < 0.06 * ours.mean()
        assert (marks.mirrored != np.arange(len(ours))).sum() == (
            12 if "biped" in pair.source else 8
        )


def test_cuts_and_noise_keep_their_truth_and_origin(generated):
    whole = load_benchmark(generated["creatures"]).specimens["biped0_0"].load()
    cuts, noise = (load_benchmark(generated[name]) for name in ("cuts", "noise"))
    part = cuts.specimens[cuts.pairs[0].source]
    np.testing.assert_array_equal(part.load().vertices, whole.vertices[cuts.pairs[0].truth()])
    assert 0.49 < part.load().area / whole.area < 0.85
    noisy = noise.specimens["biped0_0~0.2"]
    edge = Graph.of_edges(whole.vertices, whole.faces).lengths.mean()
    assert (noisy.load().vertices - whole.vertices).std() == pytest.approx(0.2 * edge, rel=0.05)
    assert part.origin == noisy.origin == "biped0_0"


def test_the_true_map_scores_zero_through_the_disguise(generated, tmp_path):
    benchmark, arrays = load_benchmark(generated["creatures"]), {}
    for index, pair in enumerate(benchmark.pairs):
        ours, theirs = (disguise(benchmark.specimens[name].load(), name, 0)[1] for name in pair[:2])
        dense = np.argsort(theirs)[ours]
        rows = np.column_stack([np.arange(40), dense[:40]])
        found = {"dense": dense, "anchors": rows[:3], "sparse": rows, "seconds": 1, "confidence": 1}
        arrays |= {f"{index} {key}": value for key, value in found.items()}
    np.savez(tmp_path / "true.npz", method="true", **arrays)
    leaked = {
        key: np.arange(len(value)) if "dense" in key else value for key, value in arrays.items()
    }
    np.savez(tmp_path / "leak.npz", method="same index", **leaked)
    score.score_maps(
        [tmp_path / "true.npz", tmp_path / "leak.npz"],
        tmp_path / "s.csv",
        tmp_path / "c.csv",
        "creatures",
        generated["creatures"],
        seed=0,
        external={},
    )
    means = read_rows(tmp_path / "s.csv").groupby(["method", "measure"]).value.mean()
    assert means["true", "error"] == means["true", "flips"] == 0
    assert 0 < means["true", "distortion"] < 0.03
    assert means["same index", "error"] > 0.4


def test_remeshed_shapes_are_scored_at_their_known_matches_and_split_by_thirds(tmp_path):
    folder, rng, orders = tmp_path / "Dataset/FAUST/vtx_5k", np.random.default_rng(0), {}
    (folder / "corres").mkdir(parents=True)
    for name in ("tr_reg_080", "tr_reg_081", "tr_reg_082"):
        mesh, order = disguise(MESH, name, 1)
        write_off(folder / f"{name}.off", mesh.vertices, mesh.faces)
        np.savetxt(folder / f"corres/{name}.vts", np.argsort(order)[::9] + 1, "%d")
        orders[name] = order[disguise(mesh, name, 0)[1]]
    row = ROWS["faust"] | {"data": tmp_path, "numbers": [80, 82]}
    arrays = {}
    for index, pair in enumerate(load_benchmark(row).pairs):
        dense = np.argsort(orders[pair.target])[orders[pair.source]]
        found = {
            "dense": dense if index < 2 else rng.permutation(dense),
            "confidence": 1 - index / 2,
        }
        found |= {"anchors": [[0, 0]], "sparse": [[0, 0]], "seconds": 1}
        arrays |= {f"{index} {key}": value for key, value in found.items()}
    np.savez(tmp_path / "maps.npz", method="drape", **arrays)
    scores, about = tmp_path / "s.csv", tmp_path / "about.json"
    score.score_maps([tmp_path / "maps.npz"], scores, tmp_path / "c.csv", "faust", row, 0, {})
    first, second, third = 100 * read_rows(scores).query("measure == 'error'").value
    assert first == second == 0 and third > 30
    write_json(about, {"name": "faust", "title": "F", "credit": "", "pairs": 3, "hardware": ""})
    (cells,) = score_table("", "", ["error"], [scores], [about]).rows
    assert cells[2:] == [f"{third / 3:.2f}", "0.00", f"{third / 2:.2f}", "1", "1"]


def test_a_pfarm_part_names_the_mesh_it_was_cut_from(tmp_path):
    write_off(tmp_path / "a.off", MESH.vertices, MESH.faces)
    (tmp_path / "PFARM").mkdir()
    with zipfile.ZipFile(tmp_path / "PFARM/pfarm.zip", "w") as archive:
        archive.write(tmp_path / "a.off", "pfarm/shapes/cut-1--20-michael5.off")
        archive.writestr("pfarm/maps/cut-1--20-michael5_smpl-base.map", "4\n0\n")
    benchmark = load_benchmark(ROWS["pfarm"] | {"data": tmp_path})
    (pair,) = benchmark.pairs
    assert (pair.target, pair.truth().tolist()) == ("smpl-base", [4, 0])
    assert benchmark.specimens[pair.source].origin == "michael5"
    assert len(benchmark.specimens[pair.source].load().vertices) == len(MESH.vertices)


def test_topkids_and_psb_count_from_one(tmp_path):
    kids, humans = (tmp_path / ROWS[name]["folder"] for name in ("topkids", "psb_human"))
    kids.mkdir(parents=True)
    write_off(kids / "kid00.off", MESH.vertices, MESH.faces)
    (kids / "kid01_ref.txt").write_text("  2  9 \n  1  5 \n")
    benchmark = load_benchmark(ROWS["topkids"] | {"data": tmp_path, "tips": {"head": [4]}})
    assert benchmark.pairs[0].truth().tolist() == [4, 8]
    humans.mkdir(parents=True)
    # The first face has no area, so the reader drops it.
    write_off(
        humans / "1.off", np.vstack([np.eye(3), -np.eye(3)]), [(0, 0, 1), (0, 1, 2), (3, 4, 5)]
    )
    (humans / "1_labels.txt").write_text("torso\n1 3\nhand\n2\n")
    specimen = load_benchmark(ROWS["psb_human"] | {"data": tmp_path}).specimens["1"]
    assert specimen.parts(specimen.load()).tolist() == ["hand"] * 3 + ["body"] * 3


@pytest.mark.parametrize("name", ["scape", "tosca"])
def test_the_evaluator_reproduces_blended_intrinsic_maps_published_errors(name):
    real_data(ROWS[name]["folder"])
    data = real_data(ROWS[name]["published_errors"]).parents[1]
    benchmark = load_benchmark(ROWS[name] | {"data": data})
    for row in read_rows(data / ROWS[name]["published_errors"])[::20].itertuples():
        source, target = (
            GeodesicError(benchmark.specimens[end].load()) for end in (row.source, row.target)
        )
        mapped = read_indices(benchmark.published_maps[row.source, row.target])[:, 0]
        error = target.between(mapped[source.samples], source.samples).mean()
        assert error == pytest.approx(row.mean_error, abs=0.004, rel=0.02)
