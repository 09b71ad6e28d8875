"""Each walk-through's commands, run as they are printed, and the manual's links and references."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trimesh

from helpers import OVERLAY, shrunk
from shapecode import api
from shapecode.embedders.transformers import dino
from shapecode.report.overview import references
from shapecode.storage.records import read_rows
from shapecode.storage.run_record import read_runs
from shapecode.support.bundle import ROOT, bundled_yaml
from small_sets import need

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "config/README.md"]
# Studies train at the tests' size. Real data is not downloaded, so its study is only planned.
SHAPECODE = f"""
shapecode() {{
    case "$*" in
        *study=open*) set -- "$@" --dry-run;;
        "run --cores"*) set -- "$@" --configfile tiny.json;;
    esac
    {shlex.quote(sys.executable)} -m shapecode.cli.main "$@"
}}
snakemake() {{
    {shlex.quote(sys.executable)} -m snakemake "$@" --configfile tiny.json
}}
"""


def walk_through(name, folder):
    page = (ROOT / f"docs/walkthroughs/{name}.md").read_text(encoding="utf-8")
    script = SHAPECODE + "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-euc", script],
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "PATH": path},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    named = re.findall(r"`([\w/]+(?:\.(?:csv|html|png|txt|off|py)|/))`", page)
    assert [one for one in named if not any(folder.glob(one))] == []
    return done.stdout


def test_reproducing_the_papers(tmp_path):
    # The paper study's test runs the other variants, the tasks and the matchers.
    fewer = {"variants": ["joint"], "matching": {"sets": []}, "segmentation": {"set": "none"}}
    (tmp_path / "tiny.json").write_text(json.dumps(shrunk(fewer)))
    printed = walk_through("papers", tmp_path)
    assert (tmp_path / "results/demo/report.html").exists()
    assert re.search(r"^seeds +\[0\] +\[0, 1\]$", printed, re.MULTILINE) and "Table " in printed
    assert "results/open/logs/train/joint.log" in printed


def test_benchmarking_a_strangers_methods_in_their_own_snakefile(tmp_path):
    sizes = ("rasters", "model", "training", "classifier")
    tiny = {key: OVERLAY[key] for key in sizes} | {
        "matching": {"drape": OVERLAY["matching"]["drape"]}
    }
    (tmp_path / "tiny.json").write_text(json.dumps(tiny))
    walk_through("benchmark", tmp_path)
    results = tmp_path / "results"
    assert set(read_rows(results / "metrics/split.csv").label) == {"chair", "lamp", "mug"}
    classes = pd.read_csv(results / "tables/classification.csv").set_index("variant")
    assert (
        classes["ours: points"].notna()["My encoder"]
        and classes["ours: whole file"]["My boxes"] > 50
    )
    errors = pd.read_csv(results / "tables/matching_error.csv").set_index("method").iloc[:, 1]
    assert errors["My maps"] == 0 < errors["Drape (ours)"]
    assert read_runs(results)[-1]["outcome"] == "finished"  # so a module's handlers ran
    page = (tmp_path / "tables.html").read_text(encoding="utf-8")
    assert "matching_error.csv" in page and "classification.md" in page

    # The importer's jobs keep their own Python path, and a module needs no prefix.
    text = (tmp_path / "Snakefile").read_text().replace(" as shapes_*", "").replace("shapes_", "")
    text = text.replace("rule correspond", "rule my_maps")
    (tmp_path / "Snakefile").write_text(
        text + 'rule theirs:\n    shell: "test -z ${{PYTHONSAFEPATH-}}"\n'
    )
    words = [
        sys.executable,
        "-m",
        "snakemake",
        "tables",
        "theirs",
        "-c1",
        "--configfile",
        "tiny.json",
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "rule train" not in done.stderr, done.stderr


def test_working_on_a_collection(tmp_path):
    need(dino.WEIGHTS)
    walk_through("collection", tmp_path)
    labels, copies = (read_rows(tmp_path / f"{name}.csv") for name in ("labels", "copies"))
    assert len(labels) == 9 and all(
        row.label in row.path.replace("copy", "mug") for row in labels.itertuples()
    )
    assert labels.label.astype(bool).sum() >= 8 and set(copies.path) == {
        "shapes/copy.off",
        "shapes/mug_0000.off",
    }
    assert (tmp_path / "found.png").exists() and (tmp_path / "shapes.html").exists()


def test_matching_shapes(tmp_path):
    walk_through("matching", tmp_path)
    target, laid = (
        trimesh.load(tmp_path / name, process=False).vertices
        for name in ("poses/biped0_1.off", "registered/biped0_1.ply")
    )
    # The poses share their vertex numbers, so the true map is known.
    for found in (target[np.loadtxt(tmp_path / "map.txt", int)], laid):
        assert np.linalg.norm(found - target, axis=1).mean() < 0.03 * np.ptp(target, axis=0).max()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]


def test_every_published_set_has_a_reference():
    tables = (
        bundled_yaml(f"config/{name}.yaml") for name in ("datasets", "annotated", "deformable")
    )
    sets = [
        name
        for table in tables
        for name, row in table.items()
        if re.search(r" 20\d\d", row.get("credit", ""))
    ]
    always = references([], [])
    assert [name for name in sets if references([name], []) == always] == []


def test_the_embedder_in_the_manual_does_all_that_is_promised(tmp_path, monkeypatch):
    page = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    (tmp_path / "radii.py").write_text(
        re.search(r'```python\n("""An embedder.*?)```', page, re.S)[1]
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "meshes").mkdir()
    for name, sides in {"a": (1, 2, 3), "b": (2, 4, 6), "c": (1, 1, 9)}.items():
        trimesh.creation.box(sides).export(folder / f"{name}.off")
    shapes = api.Collection("meshes", embedder := import_module("radii").Radii())
    assert shapes.search(count=1)["meshes/a.off"][0].name == "meshes/b.off"
    assert [len(group) for group in shapes.duplicates(any_size=True)] == [2]
    shapes.browse("page.html")
    assert "c.off" in (tmp_path / "page.html").read_text()
    shapes.save("codes.h5")
    np.testing.assert_array_equal(api.Collection("codes.h5", embedder).codes, shapes.codes)


def test_every_name_of_the_api_loads():
    assert all(getattr(api, name) for name in api.__all__)
