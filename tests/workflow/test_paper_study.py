"""The `paper` study from an empty folder to its report, with its data from a local server."""

import re
from importlib.metadata import version

import pandas as pd
import pytest
import yaml

from helpers import compiled_latex, run_workflow, shrunk
from loopback import TOKEN, serving
from paper_project import RESULTS, jobs_in
from shapecode.runner.settings import resolve_settings
from shapecode.storage.records import read_rows
from shapecode.storage.run_record import read_runs
from shapecode.support.text import differing_settings


def test_missing_data_is_listed_before_any_work(project):
    assert project.first_requests == 0
    for words in (
        r"ShapeNetCore v2 \(25 GB.*approval.*hf auth login",
        r"BHCP.*unpacks the archive",
        "Samba.*downloads it",
    ):
        assert re.search(words, project.first_plan.partition("Job stats")[0])


def test_a_dry_run_with_data_missing_shows_the_whole_plan(project):
    expected = {"download/shapenet", "train/joint", "match/faust/drc", "tables/retrieval"}
    assert expected <= jobs_in(project.first_plan)


def test_every_table_and_figure_is_made(project):
    assert len(list(project.results.glob("figures/*.pdf"))) == 18
    assert len(list(project.results.glob("tables/*.tex"))) == 23
    table = read_rows(project.results / "tables/classification.csv")
    assert [at for at, title in enumerate(table.variant) if title.endswith("*")] == [1, 2]
    untrained, exported = table.variant[7:]
    assert untrained == "Geometric code (no training)" and exported.startswith("Exported model")
    untrained = read_rows(project.results / "tables/ready_retrieval.csv")
    assert untrained.iloc[:, 1:].to_numpy().tolist() == [[6, 907, "geometric", 100, 100, 100]]
    keypoints = read_rows(project.results / "tables/correspondence.csv")
    assert keypoints[["data", "category", "shapes"]].to_numpy().tolist() == [
        ["BHCP", "helicopter", 2],
        ["BHCP", "plane", 2],
        # A fourth of each was one of the encoders' validation shapes.
        ["KeypointNet", "airplane", 3],
        ["KeypointNet", "chair", 3],
    ]
    assert len(list(project.folder.glob("downloads/Dataset/FAUST/vtx_5k/*.off"))) == 20


def test_every_table_compiles_and_its_csv_holds_plain_numbers(project, tmp_path):
    tables = sorted(project.results.glob("tables/*.tex"))
    assert compiled_latex(tables, tmp_path / "latex") == [f"tab:{path.stem}" for path in tables]
    for path in tables:
        words = pd.read_csv(path.with_suffix(".csv")).iloc[:, 1:].select_dtypes(exclude="number")
        assert not any(re.match(r"[-+–\d]", cell) for cell in words.to_numpy().ravel()), path


def test_a_run_prints_little_and_closes_with_its_findings(project):
    lines = project.first_shown.splitlines()
    assert len(lines) < 200 and f"Report:   {RESULTS}/report.html" in lines
    assert (
        "- From voxels, points, views and heights, Shape Unicode classifies" in project.first_shown
    )
    assert "rule train" in project.printed and "rule train" not in project.first_shown


def test_a_run_saves_its_settings_and_version(project):
    saved = yaml.safe_load((project.results / "settings.yaml").read_bytes())
    given = resolve_settings(shrunk(project.settings)).plain()
    assert differing_settings([saved, given]).keys() == {
        f"downloads.addresses.{name}" for name in given["downloads"]["addresses"]
    }
    runs = read_runs(project.results)
    assert [run["targets"] for run in runs[:2]] == [["data"], ["all"]]
    assert {(run["version"], run["outcome"]) for run in runs} == {
        (version("shapecode"), "finished")
    }


def test_the_report_cites_the_sets_that_it_used(project):
    cited = project.page().partition('id="references"')[2]
    assert all(
        words in cited for words in ("A Unified Shape", "ShapeNet: An", "SCAPE", "1729881417750805")
    )
    assert "3D ShapeNets" not in cited


def test_a_dead_host_costs_only_its_own_set(project):
    said = "TOPKIDS is missing, as its download failed: TOPKIDS_lowres.zip is a web page"
    assert (
        said in project.incomplete_page and "This report is incomplete" in project.incomplete_page
    )
    assert said in project.printed.partition("INCOMPLETE")[2]
    assert project.incomplete_page.count(" is missing") == 1


def test_only_every_tenth_frame_of_samba_is_matched(project):
    pairs = read_rows(project.results / "metrics/matching/samba/pairs.csv")
    assert pairs.target.tolist() == ["mesh_0010"]


def test_the_report_gives_its_provenance(project):
    for words in (
        "8 training, 2 validation, 6 test",
        "35,764 training, 5,133 validation",
        "torch 2.",
        "seeds of training",
    ):
        assert words in project.incomplete_page
    assert re.search(r">train</td><td[^>]*>7</td>", project.incomplete_page)


def test_the_token_and_the_data_folder_are_left_alone(project):
    written = [
        path for name in (RESULTS, ".snakemake") for path in (project.folder / name).rglob("*")
    ]
    assert not any(TOKEN.encode() in path.read_bytes() for path in written if path.is_file())
    assert TOKEN not in project.printed
    assert {path.split("/")[1] for path, token in project.server.requests if token} <= {
        "datasets",
        "api",
    }
    assert [path.name for path in (project.folder / "my data").iterdir()] == ["BHCP.zip"]


def test_a_second_run_only_tries_the_dead_host_again(project):
    assert project.second_jobs == {"download/topkids"}


def test_without_its_classes_a_study_still_reports_but_fails(tmp_path):
    with serving({}) as server:
        settings = {
            "study": "open",
            "downloads": {"enabled": True, "mirror": server.address},
            "matching": {"sets": []},
        }
        done = run_workflow(tmp_path, settings)
    assert done.returncode != 0 and "without ModelNet10" in done.stdout
    assert "ModelNet10 is missing, as its download failed: the host answered HTTP 404" in (
        tmp_path / "results/open/report.html"
    ).read_text(encoding="utf-8")


@pytest.mark.parametrize("setting", ["mirror", "mirorr"])
def test_a_key_on_the_command_line_reaches_no_log(tmp_path, setting):
    with serving({}) as server:
        address = f"{server.address}/{TOKEN}?key={TOKEN}"
        given = f"downloads={{enabled: true, retries: 0, {setting}: '{address}'}}"
        settings = {"study": "open", "matching": {"sets": []}, "segmentation": {"set": "none"}}
        done = run_workflow(tmp_path, settings, "data", "--verbose", "--config", given)
    assert done.returncode == 1 and TOKEN not in done.stdout
    assert (setting == "mirror") == ("could not be downloaded" in done.stdout)
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )
