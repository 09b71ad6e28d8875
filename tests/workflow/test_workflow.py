"""What a finished study holds, and what each kind of change reruns."""

import shutil

import pytest
from sklearn.metrics import accuracy_score

from helpers import MESH_FILES
from miniature import MODELS
from paper_project import RESULTS, SETS, VARIANTS, jobs_in
from shapecode.api import Model
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.training.frozen import FrozenModel
from shapecode.training.heads import load_classifiers


def test_the_report_is_whole_and_self_contained(project):
    assert RESULTS not in (project.results / "report.html").read_text(encoding="utf-8")
    page, figures = project.page(), list(project.results.glob("figures/*.png"))
    assert "is synthetic" not in page and "incomplete" not in page
    assert page.count('src="data:image/webp') == page.count("src=") == len(figures) == 18
    assert all(figure.with_suffix(".pdf").stat().st_size > 1000 for figure in figures)
    assert "6 test shapes (of the official 10,265)" in page


def test_table_1_is_what_the_exported_model_scores(project, tmp_path):
    moved = shutil.copytree(project.results / "model", tmp_path / "model")
    model = FrozenModel(moved / "model.safetensors", "cpu")
    heads, classes = load_classifiers(moved / "classifier.safetensors")
    store = RasterStore(project.results / "rasters.zarr")
    test = read_codes(project.results / "variants/refined/codes.h5").of_split("test")
    table = read_rows(project.results / "tables/classification.csv")
    for name in store.rasters:
        codes = model.encode(name, store.read(name, store.rows_of(test.ids)))
        assert codes == pytest.approx(test.means[name], abs=1e-5)
        predicted = [
            classes[index] for index in heads["shared"].probabilities(codes).argmax(axis=1)
        ]
        truth = [MODELS[int(shape_id)][0] for shape_id in test.ids]
        accuracy = round(100 * accuracy_score(truth, predicted), 2)
        assert float(table[f"ours: {name}"][VARIANTS.index("refined")]) == accuracy


def test_only_training_shapes_get_turned_copies(project):
    store, split = (
        RasterStore(project.results / "rasters.zarr"),
        read_rows(project.results / "metrics/split.csv"),
    )
    copies, train = (
        RasterStore(project.results / "work/turned/0.25.zarr"),
        split.id[split.split == "train"],
    )
    assert set(copies.ids) <= set(train) and len(copies.ids) == -(-len(train) // 4)
    assert not set(copies.contents()) & set(store.contents())


def test_the_nearest_shapes_row_is_that_of_a_plain_search(project):
    store, split = (
        RasterStore(project.results / "rasters.zarr"),
        read_rows(project.results / "metrics/split.csv"),
    )
    train, test = (
        store.read("voxels", store.rows_of(split.id[split.split == name]))
        for name in ("train", "test")
    )
    nearest = [min(train, key=lambda other: (other != grid).sum()) for grid in test]
    overlaps = [(a & b).sum() / (a | b).sum() for a, b in zip(test, nearest, strict=True)]
    table = read_rows(project.results / "tables/reconstruction.csv").set_index("code")
    cell = table["to voxels: IoU ↑"]["Nearest training shape, from voxels"]
    assert float(cell) == pytest.approx(sum(overlaps) / len(test), abs=1e-3)
    assert "Linear model, from views" in table.index


def test_a_second_run_does_nothing_whatever_its_comments_and_compute_settings(project):
    with project.edited(("training/loop.py", "# a remark")):
        assert "Nothing to be done" in project.run(compute={"device": "cpu", "training_threads": 2})


def test_a_figures_setting_redraws_only_that_figure(project):
    assert project.plan(figures={"tsne": {"marker_size": 3}}) == {"figures/tsne", "report"}


def test_editing_drawing_code_redraws_only_what_it_draws(project):
    with project.edited(
        ("studies/unicode/classification/results.py", "confusion_figure"),
        ("studies/unicode/classification/results.py", "ensembles_table"),
        ("toys/lengths/lengths_table.py", "run"),
        ("representations/voxels/drawing.py", "draw"),
    ):
        planned = project.plan()
    figures = {
        f"figures/{name}"
        for name in ("confusion", "glance", "translations", "interpolation", "retrieval")
    }
    assert planned == figures | {"tables/ensembles", "tables/lengths", "report"}


def of_stage(jobs, stage):
    return {job.removeprefix(f"{stage}/") for job in jobs if job.startswith(f"{stage}/")}


def test_editing_a_users_module_reruns_just_its_jobs(project):
    with project.edited(("toys/mean_encoder.py", "Encoder"), ("toys/nearest.py", "radii")):
        planned = project.plan()
    assert of_stage(planned, "train") == {"mine"}
    assert of_stage(planned, "match") == {f"{name}/toys.nearest" for name in SETS}


def test_editing_a_module_that_is_loaded_by_name_reruns_its_stage(project):
    with project.edited(("representations/voxels/networks.py", "distance")):
        planned = project.plan()
    assert of_stage(planned, "train") == set(VARIANTS) - {"refined"}  # which has another
    assert not of_stage(planned, "rasterise")
    with project.edited(("geometry/voxelisation.py", "REACH")):
        assert "rasterise/0-of-2" in project.plan()


def test_only_drc_waits_for_its_svm(project):
    with project.edited(("matching/methods/drc/recognition.py", "search_grid")):
        planned = project.plan(matching={"svm": {"grid_step": 5}})
    assert of_stage(planned, "match") == {f"{name}/drc" for name in SETS}


def test_a_methods_setting_reruns_only_that_method(project):
    planned = project.plan(matching={"ravac": {"jump": 3}})
    rerun = {job for job in planned if job.startswith(("analyse", "recognise", "match", "train"))}
    assert rerun == {f"match/{name}/ravac" for name in SETS}


def test_a_new_mesh_is_noticed(project):
    added = project.folder / "downloads/ShapeNetCore.v2/03001627/absent/models"
    added.mkdir(parents=True)
    shutil.copy(MESH_FILES / "ok/obj_plain.obj", added / "model_normalized.obj")
    planned = project.plan()
    shutil.rmtree(added.parent)
    assert {"catalogue", "merge", "tables/classification"} <= planned


def test_redraw_never_trains(project):
    stale = {"training": {"epochs": 3}, "figures": {"tsne": {"marker_size": 3}}}
    assert project.plan(command="redraw", **stale) == {"figures/tsne", "report"}


def test_a_bad_setting_stops_the_run_before_any_job(project):
    done = project.call(training={"epoch": 3})
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "error: bad settings:",
        "  training.epoch: no such setting; did you mean 'epochs'?",
    ]
    assert "figures.tnse: has no effect" in project.call(figures={"tnse": {"dpi": 50}}).stdout


def test_a_training_setting_keeps_the_rasters_and_the_earlier_model(project):
    # Last, as it leaves the results stale.
    model, header = "variants/refined/model.safetensors", project.results / "rasters.zarr/zarr.json"
    first, written = (project.results / model).read_bytes(), header.stat().st_mtime_ns
    # As after an upgrade from a release that kept no copy of model/.
    shutil.rmtree(project.results / "archive/exported")
    shape = MESH_FILES / "ok/off_plain.off"
    before = Model(project.results / "model").classify(shape, via="points")
    jobs = jobs_in(project.run("model", refined={"learning_rate": 0.01}))
    assert "train/refined" in jobs
    assert not any(job.startswith(("catalogue", "rasterise", "merge", "split")) for job in jobs)
    kept = [Model(folder) for folder in project.results.glob("archive/exported/*")]
    assert sorted(one.classify(shape, via="points") == before for one in kept) == [False, True]
    assert all(one.segment(shape).parts for one in kept)
    assert (project.results / model).read_bytes() != first
    assert "already trained" in project.run(f"{RESULTS}/{model}")
    assert (project.results / model).read_bytes() == first
    assert header.stat().st_mtime_ns == written
