"""No library that we load may report on its user."""

import os
import shutil
import subprocess
import sys

import pytest

OFFLINE = ["unshare", "--map-root-user", "--net"]
IN_A_WORKER_TOO = """
from shapecode.support.parallel import parallel_map

def run_a_model(_):
    import onnxruntime
    from huggingface_hub import constants
    from onnxruntime.datasets import get_example

    onnxruntime.InferenceSession(get_example("sigmoid.onnx"))
    return constants.HF_HUB_DISABLE_TELEMETRY

print(*parallel_map(run_a_model, range(2), 2), run_a_model(0))
"""


def test_no_device_id_is_stored_and_the_hub_is_told_nothing(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*OFFLINE, "true"]).returncode:
        pytest.skip("needs a network namespace, so that a failure reaches nobody")
    bare = {"HOME": str(tmp_path)} | {name: os.environ[name] for name in ("PATH", "PYTHONPATH")}
    words = [*OFFLINE, sys.executable, "-c", IN_A_WORKER_TOO]
    assert subprocess.check_output(words, env=bare, text=True) == "True True True\n"
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
