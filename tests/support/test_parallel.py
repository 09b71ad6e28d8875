import os
import signal
import subprocess
import sys
import time

import pytest

from shapecode.support.parallel import parallel_map
from small_sets import written


def test_results_come_in_order_from_other_processes():
    found = list(parallel_map(lambda number: (number**2, os.getpid()), range(99), 2))
    assert [square for square, _ in found] == [number**2 for number in range(99)]
    assert os.getpid() not in {process for _, process in found}


def alive_in(group):
    listed = subprocess.check_output(["ps", "-A", "-ww", "-o", "pgid=,stat=,args="], text=True)
    rows = (line.split(maxsplit=2) for line in listed.splitlines())
    return [words for pgid, state, words in rows if int(pgid) == group and state[0] != "Z"]


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_worker_and_no_traceback(tmp_path, stop):
    content = written(tmp_path / "a.off", "chair").read_text()
    for number in range(3000):
        (tmp_path / f"{number}.off").write_text(f"{content}# {number}\n")
    command = subprocess.Popen(
        [sys.executable, "-m", "shapecode.cli.main", "encode", tmp_path, "--code", "geometric"],
        env=os.environ | {"OMP_NUM_THREADS": "2"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while sum("LokyProcess" in words for words in alive_in(command.pid)) < 2:
        assert command.poll() is None
        time.sleep(0.1)
    time.sleep(0.5)
    (os.killpg if stop == signal.SIGINT else os.kill)(command.pid, stop)
    _, said = command.communicate(timeout=60)  # it ends when no process holds stderr open
    assert "Traceback" not in said and command.returncode in (130, -signal.SIGKILL)
