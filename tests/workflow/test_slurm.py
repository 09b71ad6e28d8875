"""On a real Slurm, with `make test-slurm`. It asks for one GPU, but does not compute on it."""

import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from helpers import run_workflow
from shapecode.support.bundle import ROOT

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(not shutil.which("sbatch"), reason="needs Slurm"),
]
SETTINGS = {"variants": ["joint"], "training": {"epochs": 150}}
MODEL = "results/demo/variants/joint/model.safetensors"


def slurm(*words):
    return subprocess.check_output(words, text=True)


def training_job(folder, run, earlier):
    """Wait for a new training job of this folder's to save its state, and give its number."""
    log = folder / "results/demo/logs/train/joint.log"
    while not run.done():
        jobs = slurm("squeue", "--me", "-h", "-t", "RUNNING", "-o", "%i %k %Z").splitlines()
        ours = {
            line.split()[0] for line in jobs if "rule_train" in line and line.endswith(str(folder))
        }
        if (new := ours - set(earlier)) and log.exists():
            said = log.read_text()
            if said.count("keeping epoch") > 2 and ("resuming" in said) == bool(earlier):
                return new.pop()
        time.sleep(0.2)
    pytest.fail(run.result().stdout[-6000:])


def test_training_that_is_killed_and_then_times_out_resumes_to_the_same_model(tmp_path):
    cluster, local = tmp_path / "cluster", tmp_path / "local"
    for folder in (cluster, local):
        folder.mkdir()
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    profile["set-resources"]["train"] |= {"device": "cpu", "mem_mb": 2000}
    profile["set-threads"]["train"] = 1
    profile |= {"slurm-status-command": "squeue", "slurm-init-seconds-before-status-checks": 2}
    (cluster / "config.yaml").write_text(yaml.safe_dump(profile))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(
            run_workflow, cluster, SETTINGS, MODEL, "--profile", ".", environment=os.environ.copy()
        )
        killed = training_job(cluster, run, [])
        assert re.search(r"gres[:/]gpu[:=]1", slurm("scontrol", "show", "job", killed))
        slurm("scancel", "--full", "--signal=KILL", killed)
        stalled = training_job(cluster, run, [killed])
        slurm("scancel", "--signal=STOP", stalled)
        slurm("scontrol", "update", f"JobId={stalled}", "TimeLimit=1")
    printed = run.result().stdout
    assert run.result().returncode == 0, printed[-6000:]
    assert "TIMEOUT" in printed + (cluster / "results/demo/logs/run.log").read_text()
    resumed = re.search(
        r"resuming after step (\d+)", (cluster / "results/demo/logs/train/joint.log").read_text()
    )
    assert int(resumed[1]) >= 8
    assert run_workflow(local, SETTINGS, MODEL).returncode == 0
    assert (cluster / MODEL).read_bytes() == (local / MODEL).read_bytes()
