import atexit
import ctypes
import gc
import os
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Or a loop hands its arrays' pages back to the system, and pays for new ones each turn."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**29)


def collect_seldom() -> None:
    """For a process of our own. Importing torch makes a million objects, none of them garbage."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # or they are all searched for cycles once more, at exit


def wait_quietly() -> None:
    """For a process of our own, before it loads NumPy or torch.

    Their idle threads spin, by default for so long that a busy machine takes thrice the CPU time.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # a power of 2, in cycles
