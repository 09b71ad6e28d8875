"""`shapecode evaluate`, against closed forms, brute force and scikit-learn."""

import numpy as np
import pytest
import trimesh
from scipy.sparse.csgraph import dijkstra
from sklearn.metrics import average_precision_score

from helpers import real_data
from shapecode.api import evaluate_codes, evaluate_map, evaluate_maps, evaluate_parts
from shapecode.cli.main import main
from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.settings import CreatureSettings
from shapecode.storage.codes import Codes, write_codes
from shapecode.studies.drc.stages import generate_creatures
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError


def measures(capsys, *words, status=0):
    assert main(["evaluate", *map(str, words)]) == status
    header, *lines = capsys.readouterr().out.split()
    assert header == "measure,value"
    return {name: float(value) for name, value in (line.split(",") for line in lines)}


def refusal(capsys, *words):
    assert main(["evaluate", *map(str, words)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    return line


def clusters(seed, count=60):
    rng = np.random.default_rng(seed)
    labels = np.r_[rng.integers(4, size=count - 1), 9]  # the last is alone in its class
    return np.eye(10)[labels] + rng.normal(0, 0.5, (count, 10)), labels


@pytest.mark.parametrize("seed", range(3))
def test_retrieval_agrees_with_brute_force_in_blocks_and_far_from_the_origin(seed, monkeypatch):
    monkeypatch.setattr("shapecode.metrics.retrieval.BLOCK", 500)
    (codes, labels), rows = clusters(seed), []
    for query in range(59):
        apart = np.delete(np.linalg.norm(codes - codes[query], axis=1), query)
        same = np.delete(labels == labels[query], query)
        ranked, count = same[apart.argsort()], same.sum()
        tiers = ranked[:count].sum() / count, ranked[: 2 * count].sum() / count
        rows.append((ranked[0], *tiers, average_precision_score(same, -apart)))
    found = evaluate_codes(codes + 1e8, labels)
    assert list(found.values()) == pytest.approx([*100 * np.mean(rows, axis=0), 60, 5])


def test_codes_that_say_nothing_score_by_chance_though_they_are_listed_by_class():
    found = evaluate_codes(np.zeros((400, 3)), np.arange(400) // 100)
    assert found["first_tier"] == pytest.approx(25, abs=2)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("path,label", "s/{0}.off,c{1}"),
        ("My shapes\n\nLABEL;ID", "C{1};.\\s\\{0}.off"),
        ("\ufeffFile\tClass", "s/{0}.off\tc{1}\r"),
    ],
)
def test_tables_are_joined_by_id_however_they_were_saved(tmp_path, capsys, header, row):
    codes, labels = clusters(0)
    np.savez(tmp_path / "c.npz", ids=[f"s/{at}.off" for at in range(60)], codes=codes)
    lines = [row.format(*pair) for pair in enumerate(labels)][::-1]
    (tmp_path / "l.csv").write_text("\n".join([header, *lines]))
    found = measures(capsys, "codes", tmp_path / "c.npz", "--labels", tmp_path / "l.csv")
    assert found == pytest.approx(evaluate_codes(codes, labels), abs=1e-3)


def test_a_store_is_scored_by_its_own_labels_and_the_mean_of_its_representations(tmp_path):
    (first, labels), (second, _) = clusters(0), clusters(1)
    second[0] = np.nan
    columns = np.arange(60).astype(str), labels.astype(str), np.full(60, "")
    write_codes(store := tmp_path / "c.h5", Codes(*columns, {"points": first, "views": second}))
    assert evaluate_codes(store, via="points") == pytest.approx(evaluate_codes(first, labels))
    mean = np.nanmean([first, second], axis=0)
    assert evaluate_codes(store) == pytest.approx(evaluate_codes(mean, labels))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"ids": ["a", "b"]}, "`ids` and `codes`"),
        ({"ids": np.array(["a", "b"], object), "codes": np.eye(2)}, "not as objects"),
        ({"ids": ["a", "a"], "codes": np.eye(2)}, "twice"),
        ({"ids": ["a", "b"], "codes": np.eye(3)}, "of shape"),
        ({"ids": ["a", "b"], "codes": [[0], [np.nan]]}, "b is not finite"),
        ({"ids": ["a", "b"], "codes": [["x"], ["y"]]}, "must be numbers"),
    ],
)
def test_bad_codes_are_refused_by_name(tmp_path, capsys, arrays, cause):
    np.savez(tmp_path / "c.npz", **arrays)
    (tmp_path / "l.csv").write_text("path,label\na,x\nb,x")
    line = refusal(capsys, "codes", tmp_path / "c.npz", "--labels", tmp_path / "l.csv")
    assert cause in line and "c.npz" in line


def test_one_maps_error_agrees_with_scipys_shortest_paths(tmp_path, capsys):
    ball = trimesh.creation.icosphere(2, radius=7)
    ball.export(mesh := tmp_path / "ball.off")
    count, graph = len(ball.vertices), ball.edges_sparse.astype(float)
    graph.data = np.linalg.norm(ball.vertices[graph.row] - ball.vertices[graph.col], axis=1)
    found, truth = np.random.default_rng(0).integers(count, size=(2, count))
    errors = 100 * dijkstra(graph)[found, truth] / np.sqrt(ball.area)
    truth[:5] = -1
    np.savetxt(tmp_path / "map.txt", found)  # as 1.2e+01
    np.savetxt(tmp_path / "true.txt", truth, "%d")
    words = "--source", mesh, "--target", mesh, "--truth", tmp_path / "true.txt"
    measured = measures(capsys, "map", tmp_path / "map.txt", *words)
    assert measured["mean_geodesic_error"] == pytest.approx(errors[5:].mean(), rel=1e-4)
    assert evaluate_map(found, ball, ball, found)["mean_geodesic_error"] == 0
    np.savetxt(tmp_path / "map.txt", np.arange(count) + 1, "%d")
    assert "count from 1" in refusal(capsys, "map", tmp_path / "map.txt", *words)


def test_true_maps_score_zero_and_a_missing_one_is_named(tmp_path, capsys):
    generate_creatures(data := tmp_path / "data", 0, CreatureSettings(individuals=1))
    (maps := tmp_path / "maps").mkdir()
    benchmark = load_benchmark(bundled_yaml("config/deformable.yaml")["creatures"] | {"data": data})
    for pair in benchmark.pairs:
        same = np.arange(len(benchmark.specimens[pair.source].load().vertices))
        np.savetxt(last := maps / f"{pair.source}__{pair.target}.txt", same, "%d")
    words = "maps", maps, "--set", "creatures", "--data", data
    assert list(measures(capsys, *words).values()) == [0, 0, 6]
    np.savetxt(last, same[::-1], "%d")
    assert measures(capsys, *words)["mean_geodesic_error"] > 1
    last.unlink()
    assert list(measures(capsys, *words, status=1).values()) == [0, 0, 5]
    with pytest.raises(BadFileError, match=last.name):
        evaluate_maps(maps, "creatures", data)


def test_the_published_maps_score_as_published(tmp_path):
    for path in (published := real_data("Reference/BIM/SCAPE/MapsFinal")).glob("*.map"):
        (tmp_path / f"{path.stem.replace('_', '__')}.txt").symlink_to(path)
    found = evaluate_maps(tmp_path, "scape", published.parents[3])
    assert found["pairs"] == 71 and found["mean_geodesic_error"] == pytest.approx(8.67, abs=0.1)


def test_parts_are_scored_by_area(tmp_path):
    (folder := tmp_path / "data/LabeledDB_new/Cup").mkdir(parents=True)
    box = trimesh.creation.box((1, 1, 2))  # its two ends are a fifth of its area
    box.export(folder / "21.off")
    ends = np.abs(box.face_normals[:, 2]) > 0.5
    faces = [" ".join(map(str, np.flatnonzero(part) + 1)) for part in (ends, ~ends)]
    (folder / "21_labels.txt").write_text("end\n{}\nside\n{}\n".format(*faces))
    (mine := tmp_path / "mine").mkdir()

    def scored(labels):
        (mine / "21.txt").write_text("\n".join(labels))
        return list(evaluate_parts(mine, "PSB", tmp_path / "data").values())

    assert scored(np.where(ends, "End", "side")) == [100, 100, 1, 1]
    assert scored(["side"] * 8) == pytest.approx([80, 40, 1, 1], abs=2)
    with pytest.raises(BadFileError, match="end and side"):
        scored(["0"] * 12)
