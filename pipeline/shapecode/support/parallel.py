"""Independent pieces of work, on all cores."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from shapecode.support.memory import keep_freed_memory

Item = TypeVar("Item")
Result = TypeVar("Result")
MAX_WORKERS = 16


def core_count() -> int:
    """Those that this process may use, or fewer if OMP_NUM_THREADS says so, as in a job."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.getenv("OMP_NUM_THREADS", "")
    return max(min(allowed or 1, int(asked) if asked.isdecimal() else MAX_WORKERS), 1)


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterable[Result]:
    """`map` on so many new processes, which never run a user's script again, and end with us."""
    if workers < 2:
        return map(work, items)
    from joblib import Parallel, delayed, parallel_config  # slow to load

    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(
            workers,
            return_as="generator",
            max_nbytes=None,
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )
    with _ignoring_ctrl_c():
        return pool(map(delayed(work), items))


@contextmanager
def one_thread() -> Iterator[None]:
    """NumPy's products round differently on more threads, and an 8-bit network magnifies that."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile ignore it for good. Their parent ends them, with no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(parent: int) -> None:
    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    keep_freed_memory()
    threading.Thread(target=exit_when_orphaned, daemon=True).start()
