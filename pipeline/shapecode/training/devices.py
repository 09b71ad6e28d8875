"""Which device a job computes on, and at what precision. A GPU takes one job at a time."""

import os
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import NVIDIA_DEVICE, cpu_name
from shapecode.support.memory import keep_freed_memory
from shapecode.training.runtime import CPU, Runtime

ALLOTTED = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")
SECONDS_BETWEEN_TRIES = 2
_held: list[BaseFileLock] = []  # a lock that nothing refers to is released


def tune_process() -> None:
    """For a process of our own: the library must not change its caller's arithmetic."""
    # Denormal numbers appear late in training, and slow a CPU severalfold.
    torch.set_flush_denormal(True)
    keep_freed_memory()


def pick_device(setting: str, exclusive: bool = False) -> torch.device:
    """The workflow's jobs are `exclusive`: each has a process, and waits for a GPU, of its own."""
    if exclusive:
        tune_process()
    if setting == "cpu":
        return CPU
    if not (fault := gpu_fault()):
        return claim_gpu() if exclusive else torch.device("cuda")
    if setting == "cuda" or any(map(os.getenv, ALLOTTED)):
        raise ShapecodeError(f"this job asked for a GPU, but {fault}")
    if NVIDIA_DEVICE.exists():
        print(f"warning: computing on the CPU, as {fault}", file=sys.stderr)
    return CPU


def gpu_fault() -> str:
    """Why torch cannot compute on a GPU here, or nothing if it can."""
    build = f"torch {torch.__version__}"
    advice = "; pytorch.org lists the builds, of which CUDA 12.6's also runs P100 and V100 GPUs"
    if not torch.backends.cuda.is_built():
        return f"{build} was built without CUDA{advice}"
    # torch explains an old driver only in a warning, and calls a GPU that it has dropped available.
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            cause = " ".join(str(said[0].message).split()) if said else "no GPU is visible"
            return f"{build} finds no GPU that it can use ({cause}){advice if said else ''}"
        oldest = min(
            int("".join(filter(str.isdecimal, name))) for name in torch.cuda.get_arch_list()
        )
        for index in range(torch.cuda.device_count()):
            major, minor = torch.cuda.get_device_capability(index)
            if 10 * major + minor < oldest:
                return f"{build} no longer supports the {torch.cuda.get_device_name(index)}{advice}"
    return ""


def pick_runtime(device: str, precision: str, compile_step: str, mix_on_cpu: bool) -> Runtime:
    """The first three are settings under `compute`. Emulated bfloat16 is too slow to pick."""
    picked = pick_device(device, exclusive=True)
    if picked.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = mix_on_cpu and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    mixed = native if precision == "auto" else precision == "bfloat16"
    # The compiler's GPU kernels need compute capability 7.0, which a P100 lacks.
    compilable = picked.type == "cuda" and torch.cuda.get_device_capability(picked) >= (7, 0)
    compiled = compilable if compile_step == "auto" else compile_step == "always"
    return Runtime(picked, mixed, compiled)


def runtime_name(runtime: Runtime) -> str:
    """The device and precision, as captions name them."""
    if runtime.device.type == "cuda":
        return torch.cuda.get_device_name(runtime.device) + (" (bfloat16)" if runtime.mixed else "")
    threads = torch.get_num_threads()
    return f"{cpu_name()} ({threads} thread{'s' * (threads > 1)}{', bfloat16' * runtime.mixed})"


@cache
def claim_gpu() -> torch.device:
    """The first visible GPU that no other job of this user holds, once there is one."""
    # Slurm numbers each job's own GPU 0, so only a GPU's UUID tells it from the others.
    gpus = [torch.cuda.get_device_properties(i).uuid for i in range(torch.cuda.device_count())]
    device = torch.device("cuda", claim_one([str(gpu) for gpu in gpus]))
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
