"""From a user's folder to a model, and then every command and the API."""

import csv
import html
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from PIL import Image
from safetensors.torch import load_file, save_file
from scipy.spatial.transform import Rotation

from helpers import MESH_FILES, SCAN_FILES, run_workflow
from own_project import CLASSES, MARKUP, SETTINGS, build
from shapecode.api import Library, Model, ShapecodeError
from shapecode.cli.main import main
from shapecode.geometry.frame import AXIS_ROTATIONS, axes_of, upright_rotation
from shapecode.geometry.sampling import sample_surface
from shapecode.io.writing import write_off
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import read_weights, write_weights
from small_sets import moved, pedestal_table, written


@pytest.fixture(scope="module")
def results(own_results):
    return own_results


@pytest.fixture(scope="module")
def model(results, tmp_path_factory):
    return Model(shutil.copytree(results / "model", tmp_path_factory.mktemp("moved") / "model"))


@pytest.fixture
def command(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for kind in CLASSES:
        write_off(tmp_path / f"{kind}.off", *build(kind, 99)[:2])

    def run(*words, status=0):
        code, printed = main([*map(str, words), "--model", str(model.folder)]), capsys.readouterr()
        assert code == status, printed.err
        return list(csv.reader(io.StringIO(printed.out))), printed.err

    return run


def test_labels_beside_the_meshes_switch_their_tasks_on(results):
    scores = read_rows(results / "tables/segmentation.csv").iloc[1]
    assert float(scores["point code: points"]) > float(scores["commonest label"]) + 20
    assert read_rows(results / "tables/correspondence.csv").shapes.tolist() == [8]
    assert read_rows(results / "tables/bad_files.csv")["shape"].tolist() == ["alone/<script>.off"]


def test_a_scan_trains_without_its_clutter_and_none_is_dropped_for_its_name(results):
    stored = dict(RasterStore(results / "rasters.zarr"))
    scan, mesh = (
        stored[f"{CLASSES['chair']}/{stem}"] for stem in (f"7{MARKUP}.xyz", f"6{MARKUP}.off")
    )
    assert (
        np.ptp(scan["points"], axis=0).min() > 0.3 and np.ptp(scan["points"], axis=0).max() > 0.95
    )
    assert 0.5 < scan["views"].sum() / mesh["views"].sum() < 2
    assert [name for name in stored if "lamp" in name] == [
        "alone/lamp.off",
        "alone/lamp.voxels.npy",
    ]


def test_what_is_left_out_of_a_scan_keeps_its_row_and_gets_no_part(model, command):
    _, said = command("segment", SCAN_FILES / "on_the_floor.ply")
    rows = read_rows(Path("segmented/on_the_floor.parts.csv"))
    heights = trimesh.load(SCAN_FILES / "on_the_floor.ply").vertices[:, 1]
    assert (
        rows.label[heights < -0.495].astype(int) == -1
    ).all() and "left out points of a floor" in said
    assert (rows.label[heights > -0.45].astype(int) >= 0).mean() > 0.99


def test_names_stay_text_in_the_report(results):
    page = (results / "report.html").read_text(encoding="utf-8").partition("<script id=")[0]
    assert "<script>" not in page and "<b>" not in page
    assert CLASSES["car"] in html.unescape(page)
    assert re.search(r"&lt;script&gt;\.off.*a web page", page)


def test_a_shape_in_any_form_gets_the_code_that_it_had_in_training(results, model):
    stored, store = (
        read_codes(results / "variants/refined/codes.h5"),
        RasterStore(results / "rasters.zarr"),
    )
    path = results / "../../data" / stored.ids[0]
    for name, means in stored.means.items():
        raster = store.read(name, store.rows_of(stored.ids[:1]))[0]
        assert model.encode(raster, up="y", front="z") == pytest.approx(means[0], abs=1e-5)
        for mesh in (path, str(path), trimesh.load_mesh(path, process=False)):
            assert model.encode(mesh, name, up="z") == pytest.approx(means[0], abs=1e-5)


def test_a_chair_on_its_back_is_stood_up_and_said_to_be(model, command):
    vertices, faces, _ = build("chair", 99)
    for turn in AXIS_ROTATIONS:
        found = model.classify((vertices @ upright_rotation("z").T @ turn, faces))
        assert (found.label, found.up, found.front) == (CLASSES["chair"], *axes_of(turn))
    write_off(
        Path("fallen.off"), vertices @ upright_rotation("z").T @ upright_rotation("-x", "y"), faces
    )
    _, said = command("classify", "fallen.off", "chair.off")
    assert said == "note: fallen.off: taken as up -x, front y\n"
    rows, _ = command("classify", "fallen.off", "--up", "-z", "--axes")
    assert rows[1][3] == "-z"


def test_a_tilted_chair_is_stood_up_and_a_turned_copy_finds_its_original(model):
    vertices, faces, _ = build("chair", 99)
    others = [build("chair", number)[:2] for number in (97, 98, 99)]
    known = model.describe(others)
    for turn in Rotation.random(3, rng=0).as_matrix():
        found = model.embedder().embed([(vertices @ turn.T, faces)])["upright"][0]
        assert found @ turn == pytest.approx(upright_rotation("z"), abs=0.1)
        assert model.search((vertices @ turn.T, faces), known)[0].position == 2


def test_a_stranger_gets_no_label_unless_a_guess_is_asked_for(model, command, tmp_path):
    Path("sheet.obj").write_text("v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n")
    (_, sheet, car), _ = command("classify", "sheet.obj", "car.off")
    assert (sheet[1], car[1]) == ("", CLASSES["car"]) and float(sheet[2]) < 0.5 < float(car[2])
    assert command("classify", "sheet.obj", "--guess")[0][1][1].lstrip("'") in model.classes()
    earlier = shutil.copytree(model.folder, tmp_path / "earlier")
    (earlier / "familiar.safetensors").unlink()
    assert Model(earlier).classify("sheet.obj").label in model.classes()


def test_the_workflows_codes_are_the_commands_and_have_their_row(results):
    library = Library("geometric")
    stored = library.encode(results / "library/shapes/geometric.h5")
    direct = library.encode([results / "../../data" / name for name in stored.names])
    assert len(stored.names) == 30
    np.testing.assert_array_equal(stored.codes, direct.codes)
    row = read_rows(results / "tables/classification.csv").iloc[-2]
    assert (row.variant, float(row["ours: whole file"])) == ("Geometric code (no training)", 100)


def test_classify_does_the_rest_after_a_bad_file(command):
    rows, said = command(
        "classify",
        "chair.off",
        MESH_FILES / "bad/nan_vertex.obj",
        "car.off",
        "--via",
        "voxels",
        status=1,
    )
    assert [row[:2] for row in rows] == [
        ["path", "label"],
        ["chair.off", f"'{CLASSES['chair']}"],
        ["car.off", CLASSES["car"]],
    ]
    assert rows[0][2:] == ["confidence"] and "nan_vertex.obj" in said and said.count("\n") == 1


def test_translations_open_in_other_programs_and_can_be_read_again(model, command):
    command("translate", "car.off")
    code = model.encode("car.off")
    np.testing.assert_allclose(
        trimesh.load("translated/car.points.ply").vertices, model.decode(code, "points")
    )
    assert trimesh.load("translated/car.voxels.ply").volume > 0
    images = sorted(Path("translated/car.views").iterdir())
    np.testing.assert_array_equal(
        [Image.open(image) for image in images], model.decode(code, "views")
    )
    by_folder, by_files = (
        command("encode", *given)[0] for given in (["translated/car.views"], images)
    )
    assert by_folder == by_files and by_folder[1][:2] == ["translated/car.views", "views"]


def test_a_cloud_finds_its_class_among_meshes_and_among_their_stored_codes(results, command):
    np.savetxt(
        "scan.xyz", trimesh.sample.sample_surface(trimesh.load_mesh("car.off"), 3000, seed=0)[0]
    )
    data = [results / "../../data" / label for label in CLASSES.values()]
    rows, _ = command(
        "search", "scan.xyz", "--in", *data, "--in-via", "views", "-k", "3", "--sheet", "sheet.png"
    )
    assert [CLASSES["car"] in row[2] for row in rows[1:]] == [True] * 3
    assert Image.open("sheet.png").width > 500
    command("encode", *data, "-o", "codes.h5")
    meshes = [path for folder in data for path in folder.glob("*.off")]  # a cloud stores no views
    stored, direct = (
        command("search", "scan.xyz", "--in", *one, "--in-via", "views", "-k", "3")[0]
        for one in (["codes.h5"], meshes)
    )
    assert stored == direct
    stored, direct = (command("search", "scan.xyz", "--in", *one) for one in (["codes.h5"], data))
    assert stored[0] == direct[0] != rows and not stored[1]
    assert [row[::2] for row in command("search", "car.off", "chair.off")[0][1:]] == [
        ["car.off", "chair.off"],
        ["chair.off", "car.off"],
    ]


def test_segment_labels_every_vertex_of_the_file_and_never_replaces_one(command):
    vertices, faces, assembly = build("chair", 99)
    vertices = np.vstack([[50, 0, 0], vertices[:, [1, 2, 0]]])  # an unused vertex, and on its side
    write_off(Path("side.off"), vertices, faces + 1)
    command("segment", "side.off")
    written, table = (
        trimesh.load("segmented/side.parts.ply", process=False),
        read_rows(Path("segmented/side.parts.csv")),
    )
    np.testing.assert_allclose(written.vertices, vertices, atol=1e-6)
    assert (
        written.metadata["_ply_raw"]["vertex"]["data"]["label"].astype(str).tolist()
        == table.label.tolist()
    )
    assert len(np.unique(written.visual.vertex_colors, axis=0)) == table.part.nunique()
    assert (table.part.to_numpy()[faces[:, 0] + 1] == assembly.face_parts).mean() > 0.6
    shutil.copy("car.off", "chair.parts.ply")
    assert (
        "would replace"
        in command("segment", "chair.off", "chair.parts.ply", "-o", ".", status=1)[1]
    )
    assert Path("chair.parts.ply").read_bytes() == Path("car.off").read_bytes()


@pytest.mark.parametrize("verb", ["segment", "translate"])
def test_a_result_replaces_only_its_own_shapes_earlier_one(command, verb):
    def results():
        return {path: path.read_bytes() for path in Path("out").rglob("*.*") if path.is_file()}

    Path("other").mkdir()
    write_off(Path("other/chair.off"), *build("chair", 98)[:2])
    command(verb, "chair.off", "-o", "out")
    first = results()
    assert "out/chair-2." in command(verb, "other/chair.off", "-o", "out")[1]
    both = results()
    assert first.items() <= both.items() and len(both) == 2 * len(first)
    for shape in ("other/chair.off", "chair.off"):
        command(verb, shape, "-o", "out")
    assert results() == both
    assert {row[0] for row in command("classify", ".")[0][1:]} == {
        "car.off",
        "chair.off",
        "other/chair.off",
    }


def test_classify_leaves_the_training_labels_alone(command):
    Path("labels.csv").write_text(text := "path,label\nchair.off,mine\n")
    assert "holds labels" in command("classify", ".", "-o", "labels.csv", status=1)[1]
    assert Path("labels.csv").read_text() == text


def test_stored_shapes_that_share_a_name_stay_apart(command):
    command("encode", "car.off", "chair.off", "-o", "a.h5")
    write_off(Path("chair.off"), *build("car", 98)[:2])
    command("encode", "car.off", "chair.off", "-o", "b.h5")
    rows, _ = command("search", "car.off", "--in", "a.h5", "b.h5")
    assert [row[2] for row in rows[1:]] == ["car.off", "b.h5:chair.off", "a.h5:chair.off"]


def test_the_model_and_the_report_hold_no_shape(results):
    for file in results.glob("model/*"):
        assert not any(
            values.shape[-1:] == (3,) and values.ndim == 3 for values in load_file(file).values()
        )
    parts = load_file(results / "model/parts.safetensors")
    assert not any(values.shape == (SETTINGS["model"]["code_size"],) for values in parts.values())
    hidden = (results / "report_shapes.js").read_text()
    arrays, page = re.findall('"gzip": "([^"]+)"', hidden), (results / "report.html").read_text()
    assert len(arrays) > 2 and not any(array[:60] in page for array in arrays)


@pytest.mark.parametrize("name", ["model", "classifier", "parts", "orienter", "familiar"])
def test_a_few_zeroed_bytes_are_noticed(model, tmp_path, name):
    file = shutil.copytree(model.folder, tmp_path / "model") / f"{name}.safetensors"
    file.write_bytes(file.read_bytes()[:-600] + bytes(200) + file.read_bytes()[-400:])
    with pytest.raises(ShapecodeError, match=f"{name}.safetensors: its weights are damaged"):
        damaged = Model(file.parent)
        damaged.classes(), damaged.files.categories, damaged.files.stored_blend


def test_the_heads_of_another_model_are_refused(model, tmp_path):
    file = shutil.copytree(model.folder, tmp_path / "model") / "model.safetensors"
    weights, header = read_weights(file, MODEL_FORMAT)
    write_weights(file, MODEL_FORMAT, {name: -values for name, values in weights.items()}, header)
    for use in (Model.classes, lambda other: other.files.categories):
        with pytest.raises(ShapecodeError, match="not belong to its model"):
            use(Model(file.parent))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": MODEL_FORMAT.version + 1}, "upgrade shapecode"),
        ({"rasters": {"os": {}}}, "'os' is not part of shapecode"),
        ({"rasters": {"voxels": {"resolution": 3}}}, "voxels.resolution: must be .*, not 3"),
        (
            {"model": {"width": 10**5, "code_size": 16, "min_deviation": 1}},
            "does not fit its weights",
        ),
        (None, "cannot be read as a model"),
    ],
)
def test_a_model_file_is_not_trusted(model, tmp_path, change, cause):
    weights, header = read_weights(model.folder / "model.safetensors", MODEL_FORMAT)
    if change:
        save_file(
            {name: torch.tensor(one) for name, one in weights.items()},
            tmp_path / "model.safetensors",
            {"shapecode": json.dumps(header | change)},
        )
    else:
        torch.save(weights, tmp_path / "model.safetensors")
    with pytest.raises(ShapecodeError, match=cause):
        Model(tmp_path)


def test_a_model_leaves_its_callers_arithmetic_alone(model):
    Model(model.folder).encode(build("car", 0)[:2])
    assert np.float64(2.0**-1022) / 2 > 0


def test_a_model_with_no_orienter_works_once_it_is_told_which_way_is_up(model, tmp_path):
    older = Model(
        shutil.copytree(
            model.folder, tmp_path / "model", ignore=lambda *_: ["orienter.safetensors"]
        )
    )
    with pytest.raises(ShapecodeError, match="give the up axis"):
        older.classify(build("car", 99)[:2])
    assert older.classify(build("car", 99)[:2], up="z").label == CLASSES["car"]


def test_shapes_with_no_labels_train_at_several_seeds(results, tmp_path):
    shutil.copytree(results / "../../data" / CLASSES["car"], tmp_path / "data")
    done = run_workflow(tmp_path, {"study": "own", "seeds": [3, 4], "compute": SETTINGS["compute"]})
    assert done.returncode == 0, done.stdout[-6000:]
    out = tmp_path / "results/own"
    each = [
        read_rows(out / f"metrics/reconstruction/{run}.csv")
        .query("source == target == 'points'")
        .value.mean()
        for run in ("refined", "refined-seed4")
    ]
    row = read_rows(out / "tables/reconstruction.csv").iloc[1]
    mean, spread = (float(row[f"to points: Chamfer ↓{end}"]) for end in ("", " (deviation)"))
    assert (mean, spread) == pytest.approx((np.mean(each), np.std(each, ddof=1)), abs=2e-4)
    assert not (out / "tables/classification.csv").exists()
    with pytest.raises(ShapecodeError, match="trained without classes"):
        Model(out / "model").classify(build("car", 99)[:2])


def test_clouds_in_any_pose_with_few_labels_are_no_worse_than_with_no_training(tmp_path):
    def cloud(kind, number):
        vertices, faces, _ = build(kind, number)
        rng = np.random.default_rng(number)
        return Rotation.random(rng=rng).apply(sample_surface(vertices[faces], 1000, rng)[0])

    kinds, labelled = ("chair", "car", "airplane"), {}
    for kind in kinds:
        (tmp_path / "data" / kind).mkdir(parents=True)
        for number in range(9):
            name = f"{kind}/{number}.npy" if number < 3 else f"{kind}{number}.npy"
            np.save(tmp_path / "data" / name, cloud(kind, number))
            labelled |= {tmp_path / "data" / name: kind} if number < 3 else {}
    done = run_workflow(
        tmp_path, {"study": "own", "representations": ["points"], "compute": SETTINGS["compute"]}
    )
    assert done.returncode == 0 and "mixed poses" in done.stdout, done.stdout[-6000:]
    out = tmp_path / "results/own"
    untrained, exported = read_rows(out / "tables/classification.csv")["ours: whole file"][1:]
    assert float(exported) >= float(untrained)
    assert "all 9 labelled shapes" in (out / "tables/classification.md").read_text()
    model = Model(out / "model")
    assert [model.classify(path).label for path in labelled] == list(labelled.values())
    assert [model.classify(cloud(kind, 50), guess=True).label for kind in kinds] == list(kinds)
    first = np.load(next(iter(labelled)))
    assert model.encode(first @ Rotation.random(rng=1).as_matrix()) == pytest.approx(
        model.encode(first), abs=0.02
    )


def test_every_command_takes_a_model(results, command):
    data, (vertices, faces, _) = results / "../../data", build("chair", 99)
    write_off(Path("turned.off"), vertices @ Rotation.random(rng=0).as_matrix(), faces)
    rows, _ = command("duplicates", ".")
    assert [row[1] for row in rows[1:]] == ["chair.off", "turned.off"]
    command("browse", ".", "-o", "page.html")
    assert re.search(
        r'"copies":\[\[\[1,[^]]*\],\[2,[^]]*\]\]\]', Path("page.html").read_text("utf-8")
    )
    rows, _ = command("classify", "car.off", "--examples", data, status=1)  # one example is bad
    assert rows[1][1] == CLASSES["car"]


def test_a_studys_codes_can_be_added_to(results, command):
    before = read_codes(Path(shutil.copy(results / "variants/refined/codes.h5", "codes.h5")))
    command("encode", "codes.h5", "car.off", "-o", "codes.h5")
    after = read_codes(Path("codes.h5"))
    assert after.ids.tolist() == [*before.ids, "car.off"]
    assert (after.labels[:-1] == before.labels).all() and (after.splits[:-1] == before.splits).all()
    assert all(np.array_equal(after.means[name][:-1], before.means[name]) for name in before.means)
    assert command("search", "car.off", "--in", "codes.h5")[0][1][2:] == ["car.off", "0"]


def test_a_clean_collection_is_used_whole_and_no_copy_lies_across_the_split(tmp_path):
    (data := tmp_path / "data").mkdir()
    for number in range(10):
        moved(written(data / f"{number}.off", "chair", number)).export(data / f"copy {number}.stl")
    trimesh.load_mesh(pedestal_table(tmp_path)[1]).export(data / "table.off")
    np.savetxt(
        data / "0.xyz",
        trimesh.sample.sample_surface(
            trimesh.load_mesh(written(tmp_path / "scan.off", "chair", 50)), 999, seed=0
        )[0],
    )
    (data / "bad.off").write_text("OFF")
    settings = {"study": "own", "classes": {"up": "y", "test_share": 0.4}, "compute": {"shards": 1}}
    done = run_workflow(tmp_path, settings, "rasters")
    assert done.returncode == 0 and "1 bad file could not be used" in done.stdout, done.stdout
    assert "left out" not in done.stdout
    shapes = read_rows(tmp_path / "results/own/metrics/split.csv")
    assert len(shapes) == 22 and shapes.split.nunique() == 3
    assert (shapes.groupby(shapes.id.str.extract(r"(\d)")[0]).split.nunique() == 1).all()
