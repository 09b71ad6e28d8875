"""Writing a result must cost the user nothing that they had."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from shapecode.cli.outputs import spare_labels
from shapecode.storage.atomic import write_csv
from shapecode.support.errors import BadFileError


def test_a_link_stays_a_link_and_its_file_keeps_its_mode(tmp_path):
    (real := tmp_path / "real.csv").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_csv(link, ["a"], [["b"]])
    assert link.is_symlink() and real.read_text() == "a\nb\n"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_text)
        write_csv(pipe, ["a"], [["b"]])
        assert read.result() == "a\nb\n" and pipe.is_fifo()


def test_a_file_that_the_shell_opened_is_appended_to(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as file:
        write_csv(Path(f"/dev/fd/{file.fileno()}"), ["a"], [["b"]])
    assert log.read_text() == "before\na\nb\n"


def test_codes_that_do_not_fit_give_an_error_and_leave_the_old_file(tmp_path):
    (path := tmp_path / "codes.h5").write_text("old")
    script = (
        "import resource, sys, numpy as np; from pathlib import Path;"
        "from shapecode.storage.codes import Codes, write_codes;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); names = np.full(99, 'a');"
        "write_codes(Path(sys.argv[1]), Codes(names, names, names, {'a': np.ones((99, 99))}))"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, path], capture_output=True, text=True
    )
    assert done.returncode == 1 and done.stderr.endswith(f"File too large: '{path}'\n")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "text", "spared"),
    [
        ("a/labels.csv", "path,label\n1.off,x", True),
        ("a/Labels.CSV", "path,label,confidence\n1.off,x,1", True),
        ("my classes.csv", "file;class\n1.off;x", True),
        ("a/1_keypoints.csv", "name,x,y,z", True),
        ("labels.csv", "path,label,confidence\n1.off,x,1", False),
        ("a/found.csv", "query,rank,path,distance\n", False),
    ],
)
def test_labels_are_not_replaced_but_earlier_results_are(tmp_path, name, text, spared):
    (tmp_path / "a").mkdir()
    (tmp_path / name).write_text(text)
    with pytest.raises(BadFileError, match="holds labels") if spared else nullcontext():
        spare_labels(tmp_path / name, [tmp_path / "a"])
