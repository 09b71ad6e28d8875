"""Which device a job computes on, and at what precision. Jobs take turns on a GPU."""

import os
import shutil
import sys
import sysconfig
import tempfile
import time
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import JOBS_PER_GPU, cpu_name, has_nvidia_driver
from shapecode.support.memory import keep_freed_memory
from shapecode.training.runtime import CPU, Runtime

ALLOTTED = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")
SECONDS_BETWEEN_TRIES = 2
STEPS_WORTH_COMPILING = 5000  # it takes a minute or two
_held: list[BaseFileLock] = []  # a lock that nothing refers to is released


def pick_device(setting: str, exclusive: bool = False) -> torch.device:
    """The workflow's jobs are `exclusive`: each has a process, and waits for a GPU, of its own."""
    if exclusive:
        keep_freed_memory()
    if setting == "cpu":
        return CPU
    usable, fault = usable_gpus()
    if usable:
        return claim_gpu(tuple(usable)) if exclusive else torch.device("cuda", usable[0])
    if setting == "cuda" or any(map(os.getenv, ALLOTTED)):
        raise ShapecodeError(f"this job asked for a GPU, but {fault}")
    if has_nvidia_driver():
        print(f"warning: computing on the CPU, as {fault}", file=sys.stderr)
    return CPU


def usable_gpus() -> tuple[list[int], str]:
    """The numbers of the GPUs that torch can compute on, and why not if there are none."""
    build = f"torch {torch.__version__}"
    advice = "; pytorch.org lists the builds, of which CUDA 12.6's also runs P100 and V100 GPUs"
    if not torch.backends.cuda.is_built():
        return [], f"{build} was built without CUDA{advice}"
    # torch explains an old driver only in a warning, and calls available a GPU that it cannot run.
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            cause = " ".join(str(said[0].message).split()) if said else "no GPU is visible"
            return [], f"{build} finds no GPU that it can use ({cause}){advice if said else ''}"
        every = range(torch.cuda.device_count())
        usable = [one for one in every if _has_kernels(*torch.cuda.get_device_capability(one))]
        names = " or ".join(dict.fromkeys(map(torch.cuda.get_device_name, every)))
    return usable, "" if usable else f"{build} has no kernels for the {names}{advice}"


def _has_kernels(major: int, minor: int) -> bool:
    """Machine code runs within its major version, and PTX on all that is newer."""
    for name in torch.cuda.get_arch_list():
        built = divmod(int("".join(filter(str.isdecimal, name))), 10)
        if built <= (major, minor) and (built[0] == major or name.startswith("compute")):
            return True
    return False


def pick_runtime(
    device: str, precision: str, compile_step: str, may_mix: bool, steps: int
) -> Runtime:
    """The first three are settings under `compute`. Emulated bfloat16 is too slow to pick."""
    picked = pick_device(device, exclusive=True)
    if picked.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    mixed = native and may_mix if precision == "auto" else precision == "bfloat16"
    # The compiler's GPU kernels need compute capability 7.0, which a P100 lacks.
    compilable = picked.type == "cuda" and torch.cuda.get_device_capability(picked) >= (7, 0)
    is_worth_it = compilable and steps >= STEPS_WORTH_COMPILING
    compiled = is_worth_it if compile_step == "auto" else compile_step == "always"
    if compiled and (lacking := _compiler_lacks(picked)):
        if compile_step == "always":
            raise ShapecodeError(f"compiling needs {lacking}; install it, or set compute.compile")
        print(f"warning: training is slower, as compiling needs {lacking}", file=sys.stderr)
        compiled = False
    return Runtime(picked, mixed, compiled)


def _compiler_lacks(device: torch.device) -> str:
    """Triton builds its launcher in C, and Inductor a CPU's kernels in C++."""
    variable, names = ("CC", ["gcc", "clang"]) if device.type == "cuda" else ("CXX", ["g++"])
    if not any(map(shutil.which, [os.environ[variable]] if os.getenv(variable) else names)):
        return f"a compiler, such as {names[0]}"
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    return "" if has_headers else "Python.h, which is in a package such as python3-dev"


def runtime_name(runtime: Runtime) -> str:
    """The device and precision, as captions name them."""
    if runtime.device.type == "cuda":
        return torch.cuda.get_device_name(runtime.device) + (" (bfloat16)" if runtime.mixed else "")
    threads = torch.get_num_threads()
    return f"{cpu_name()} ({threads} thread{'s' * (threads > 1)}{', bfloat16' * runtime.mixed})"


@cache
def claim_gpu(usable: tuple[int, ...]) -> torch.device:
    """The first of these GPUs that has room for another job of this user, once there is one."""
    # Slurm numbers each job's own GPU 0, so only a GPU's UUID tells it from the others.
    gpus = [torch.cuda.get_device_properties(one).uuid for one in usable]
    places = [
        f"{gpu}-{place}" for place in range(int(os.getenv(JOBS_PER_GPU, "1"))) for gpu in gpus
    ]
    device = torch.device("cuda", usable[claim_one(places) % len(usable)])
    torch.cuda.set_device(device)
    return device


def claim_one(names: list[str]) -> int:
    """Wait until one of the named GPUs is free, lock it, and give its position."""
    folder, told = Path(tempfile.gettempdir()), False
    while True:
        for index, name in enumerate(names):
            lock = FileLock(folder / f"shapecode-{os.getuid()}-{name}.lock")
            with suppress(Timeout):
                lock.acquire(blocking=False)
                _held.append(lock)
                return index
        if not told:
            print("waiting for another shapecode job to free a GPU", file=sys.stderr, flush=True)
        told = True
        time.sleep(SECONDS_BETWEEN_TRIES)
