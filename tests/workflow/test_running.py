"""What `shapecode run` does when a step fails, or when the run itself is killed."""

import logging
import os
import pty
import subprocess
import termios
import time
from contextlib import suppress

import pytest

from helpers import run_workflow, start_workflow
from paper_project import jobs_in
from shapecode.runner.display import Display, Meter
from shapecode.runner.steps import Step, exit_status, failure_summary

SETTINGS = {"variants": ["joint"]}
MODEL = "results/demo/variants/joint/model.safetensors"


def test_a_failure_names_the_step_the_cause_and_the_next_command(tmp_path):
    (tmp_path / "data").mkdir()
    for number in range(6):
        (tmp_path / f"data/{number}.off").write_text("OFF\n1 2")
    done = run_workflow(tmp_path, {"study": "own", "classes": {"up": "y"}}, "rasters")
    assert done.returncode == 1 and len(done.stdout.splitlines()) < 15, done.stdout
    step, cause, log, _, command = done.stdout.splitlines()[-5:]
    assert step == "The step split failed." and cause.startswith("  Cause: 6 of 6 shapes are bad")
    assert "0.off" in cause and log == "  Its log: results/own/logs/split.log"
    assert command == "  shapecode run rasters --cores 2 --configfile settings.json"


def test_a_killed_run_ends_its_jobs_and_the_same_command_goes_on(tmp_path):
    log = tmp_path / "results/demo/logs/train/joint.log"
    run = start_workflow(tmp_path, SETTINGS | {"training": {"epochs": 10**6}}, MODEL)
    try:
        while not (log.exists() and log.read_text().count("keeping epoch") > 1):
            assert run.poll() is None, run.stdout.read()
            time.sleep(0.1)
        beside = run_workflow(tmp_path, SETTINGS, MODEL)
        assert beside.returncode == 1 and "cannot be locked" in beside.stdout, beside.stdout
    finally:
        run.kill()
    run.wait()
    size = -1
    for _ in range(20):  # an orphan would go on adding to its log
        if size == (size := log.stat().st_size):
            break
        time.sleep(1)
    else:
        pytest.fail("training outlived its run")
    assert list((tmp_path / ".snakemake/locks").iterdir())
    again = run_workflow(tmp_path, SETTINGS | {"training": {"epochs": 2}}, MODEL)
    assert again.returncode == 0 and (tmp_path / MODEL).exists(), again.stdout


@pytest.mark.parametrize(("script", "status"), [("exit 3", 3), ("kill -KILL $$", 137)])
def test_a_steps_exit_status_is_read_from_its_error(script, status):
    with pytest.raises(subprocess.CalledProcessError) as raised:
        subprocess.run(["bash", "-c", script], check=True)
    assert exit_status(str(raised.value)) == status


def test_steps_that_fail_together_each_keep_their_own_cause(tmp_path):
    display = Display(tmp_path, "run")
    statuses = {1: 137, 2: 143}
    with (tmp_path / "screen").open("w") as screen:
        display.meter = Meter(screen)
        for job, status in statuses.items():
            error = subprocess.CalledProcessError(status, "python")
            display.emit(logging.makeLogRecord({"msg": error, "thread": job}))
        for job in statuses:
            facts = {"jobid": job, "thread": job, "rule_name": "train", "rule_msg": "", "log": []}
            display.emit(logging.makeLogRecord(facts | {"event": "job_error"}))
    assert "memory ran out" in display.failed[1].cause()
    assert display.failed[2].cause() == "it was ended by signal 15"


def test_a_killed_step_is_put_down_to_memory_and_no_address_is_repeated(tmp_path):
    said = failure_summary([Step("train/joint", None, 137)], "run a=https://x?key=1", tmp_path)
    assert "memory ran out" in said and "lower --cores" in said and "key=1" not in said


def test_a_run_of_a_week_prints_under_a_hundred_lines_of_progress(tmp_path, monkeypatch):
    with (tmp_path / "screen").open("w") as screen:
        monkeypatch.setattr(time, "monotonic", lambda: now)
        now = 0
        meter = Meter(screen)
        for now in range(0, 7 * 86400, 10):
            meter.show(now // 1000, 700, ["a", "b", "c"])
    lines = (tmp_path / "screen").read_text().splitlines()
    assert 30 < len(lines) < 100 and lines[0] == "0/700 steps, 20 s: a, b, 1 more"


def test_on_a_terminal_progress_is_one_line():
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, 80))
    with os.fdopen(writer, "w") as screen:
        meter = Meter(screen)
        for done in range(5):
            meter.show(done, 5, ["train/joint"])
        meter.close()
    shown = b""
    with suppress(OSError):  # Linux's way to say that the other end is closed
        while more := os.read(reader, 1000):
            shown += more
    assert b"4/5 steps" in shown and b"\n" not in shown


def test_slow_sets_are_planned_only_when_named_or_remembered(tmp_path):
    def planned(*targets):
        settings = {"study": "open", "downloads": {"enabled": True}}
        return jobs_in(run_workflow(tmp_path, settings, *targets, "--dry-run").stdout)

    usual, named, every = planned(), planned("faust"), planned("everything")
    assert {"match/scape/drape", "train/joint"} <= usual
    assert not {"match/faust/drape", "download/faust", "dissect"} & usual
    assert "match/faust/drape" in named and not {"match/smal/drape", "train/joint"} & named
    assert usual | {"match/smal/drape", "match/faust/drape", "dissect"} <= every
    (tmp_path / "results/open/work/slow_sets").mkdir(parents=True)
    (tmp_path / "results/open/work/slow_sets/faust").touch()
    assert "match/faust/drape" in planned()
