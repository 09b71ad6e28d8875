"""Start a run's local jobs from one process that has already imported the large libraries.

Importing them takes longer than most jobs do. No stage is imported here, so each job reads the
code as it is when the job starts. The server also kills its jobs if the run is killed.
"""

import gc
import json
import os
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from shapecode.support.hardware import has_nvidia_driver

ADDRESS = "SHAPECODE_JOBS"
CLIENT = Path(__file__).with_name("job_client.py")
LIBRARIES = [
    *("pandas", "h5py", "zarr", "yaml", "tabulate", "scipy.stats", "scipy.ndimage"),
    *("sklearn.manifold", "sklearn.svm", "matplotlib.figure", "matplotlib.backends.backend_pdf"),
]
TORCH = ["torch", "torch._dynamo"]  # its optimisers import the second
# Libraries read these as they load, so only jobs of one thread can share them.
THREADS = [
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
]
LIFELINE = 0  # the server's standard input, which ends when the run does
CAN_PRELOAD = sys.platform == "linux"  # macOS's libraries do not survive a fork


def start_server() -> subprocess.Popen[bytes] | None:
    """Jobs find it through the environment. It lives until its `stdin` is closed."""
    address = Path(tempfile.mkdtemp(prefix="shapecode-"), "jobs")  # a folder only we can enter
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(address))
        except OSError:  # TMPDIR is too deep for a socket's name, so each job starts Python
            address.parent.rmdir()
            return None
        listener.listen(socket.SOMAXCONN)
        os.environ[ADDRESS] = str(address)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(THREADS, "1"),
        )


def _preload() -> None:
    # A process that has touched a GPU cannot pass it on to a fork.
    for name in LIBRARIES if has_nvidia_driver() else LIBRARIES + TORCH:
        with suppress(Exception):  # the job that needs it will say what is wrong
            import_module(name)
    with suppress(Exception):
        import_module("numba").njit(lambda: 0)()  # its first call loads most of it
    gc.freeze()


def _next_job(listener: socket.socket) -> socket.socket:
    """Returns only in a new process, once for each job."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that finished ones need no waiting for
    while LIFELINE not in select.select([LIFELINE, listener.fileno()], [], [])[0]:
        client, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return client
        client.close()
    shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
    os._exit(0)


def _supervise(worker: int, client: socket.socket) -> NoReturn:
    def kill_when_abandoned() -> None:
        select.select([LIFELINE, client.fileno()], [], [])
        os.kill(worker, signal.SIGKILL)

    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    with suppress(OSError):
        client.sendall(str(status if status >= 0 else 128 - status).encode())
    os._exit(0)


def _run(client: socket.socket) -> None:
    streams = socket.recv_fds(client, 1, 3)[1]
    with client.makefile("rb") as request:
        folder, environment, words = json.loads(request.readline())
    if worker := os.fork():
        _supervise(worker, client)
    client.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not CAN_PRELOAD or any(environment.get(name) != "1" for name in THREADS):
        os.execv(sys.executable, [sys.executable, *words])
    tempfile.tempdir, sys.argv = None, words[1:]
    runpy.run_module(words[1], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run and its jobs
    if CAN_PRELOAD:
        _preload()
    _run(_next_job(socket.socket(fileno=int(sys.argv[1]))))
