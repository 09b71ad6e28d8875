"""The wheel, installed on its own and run from another folder."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from pathlib import Path

import pytest
import yaml

from helpers import run_workflow
from paper_project import jobs_in
from shapecode.cli.main import main
from shapecode.cli.parser import COMMANDS, build_parser
from shapecode.support.bundle import ROOT
from shapecode.support.kernel_cache import ensure_kernel_cache


def test_the_wheel_runs_the_demo_which_says_that_it_is_synthetic(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
    )
    venv.create(tmp_path / "env")
    python, (wheel,), (site,) = (
        tmp_path / "env/bin/python",
        tmp_path.glob("*.whl"),
        tmp_path.glob("env/lib/*/site-packages"),
    )
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    ]
    subprocess.run(pip, check=True, env={})
    # The dependencies are borrowed. This checkout is not, as the lender's .pth files are not read.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (tmp_path / "work").mkdir()
    (tmp_path / "work/random.py").write_text("raise SystemExit('a file of the user was imported')")
    settings = {"variants": ["joint"], "matching": {"sets": []}, "segmentation": {"set": "none"}}
    program, environment = (
        [tmp_path / "env/bin/shapecode"],
        {"PYTHONPATH": "", "NUMBA_CACHE_DIR": str(tmp_path)},
    )
    done = run_workflow(
        tmp_path / "work",
        settings,
        "results/demo/report.html",
        program=program,
        environment=environment,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    (log,) = tmp_path.glob("work/.snakemake/log/*.log")
    assert f"{site}/shapecode/bundled/workflow/Snakefile" in log.read_text()
    page = (tmp_path / "work/results/demo/report.html").read_text(encoding="utf-8")
    assert "The data in this report is synthetic" in page and "study=open data=DIR" in page
    # The demo's matching and tasks are planned only, as the paper study's test runs those rules.
    planned = run_workflow(
        tmp_path / "work", {}, "--dry-run", program=program, environment=environment
    )
    assert {"generate_creatures", "match/creatures/drape", "segment/joint"} <= jobs_in(
        planned.stdout
    )
    for profile in ("slurm", "slurm-cpu", "gpu"):
        words = ["--dry-run", "--profile", f"workflow/profiles/{profile}", "-F", "codes"]
        planned = run_workflow(
            tmp_path / "work", settings, *words, program=program, environment=environment
        )
        assert ("gpu=1" in planned.stdout) == (
            profile != "slurm-cpu"
        ) and "mem_mb=14000" in planned.stdout, planned.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example_that_parses(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    example = capsys.readouterr().out.partition("example:")[2].split()
    assert example[:2] == ["shapecode", command]
    assert command in ("run", "redraw") or build_parser().parse_args(example[1:]).command == command


def test_the_version_is_the_same_everywhere(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["--version"])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (ended.value.code, capsys.readouterr().out) == (0, f"shapecode {project['version']}\n")
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == project["version"]
    assert f"\n## {project['version']}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_help_loads_no_library():
    script = (
        "import sys, shapecode.cli.main as m; m.build_parser(); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_kernels_are_cached_where_nothing_else_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    chosen = []
    for mode in (0o700, 0o777, None):
        ensure_kernel_cache()
        chosen.append(Path(os.environ.pop("NUMBA_CACHE_DIR")))
        if mode:
            chosen[-1].chmod(mode)
    assert chosen[0] == chosen[1] != chosen[2]
    assert all(folder.parent == tmp_path for folder in chosen)
