"""Devices, precision, seeds and weight averaging."""

from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import cpu_name
from shapecode.support.memory import keep_freed_memory
from shapecode.training.cards import claim_card

CPU = torch.device("cpu")


class Runtime(NamedTuple):
    device: torch.device = CPU
    mixed: bool = False  # networks compute in bfloat16; weights and losses stay float32
    compiled: bool = False

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.device.type, torch.bfloat16) if self.mixed else nullcontext()


def tune_process() -> None:
    """For a process of our own: the library must not change its caller's arithmetic."""
    # Denormal numbers appear late in training, and slow a CPU severalfold.
    torch.set_flush_denormal(True)
    keep_freed_memory()


def pick_device(setting: str, exclusive: bool = False) -> torch.device:
    """The workflow's jobs are `exclusive`: each has a process, and waits for a card, of its own."""
    if setting == "cuda" and not torch.cuda.is_available():
        raise ShapecodeError("compute.device is cuda, but torch finds no CUDA device")
    if exclusive:
        tune_process()
    if setting == "cpu" or not torch.cuda.is_available():
        return CPU
    return claim_card() if exclusive else torch.device("cuda")


def pick_runtime(device: str, precision: str, compile_step: str, mix_on_cpu: bool) -> Runtime:
    """The first three are settings under `compute`. Emulated bfloat16 is too slow to pick."""
    picked = pick_device(device, exclusive=True)
    if picked.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = mix_on_cpu and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    mixed = native if precision == "auto" else precision == "bfloat16"
    compiled = picked.type == "cuda" if compile_step == "auto" else compile_step == "always"
    return Runtime(picked, mixed, compiled)


def runtime_name(runtime: Runtime) -> str:
    if runtime.device.type == "cuda":
        return torch.cuda.get_device_name(runtime.device) + " (bfloat16)" * runtime.mixed
    threads = torch.get_num_threads()
    return f"{cpu_name()} ({threads} thread{'s' * (threads > 1)}{', bfloat16' * runtime.mixed})"


def generator(*keys: int, device: torch.device = CPU) -> torch.Generator:
    """Random numbers that depend on the keys alone, so a resumed run needs no saved state."""
    seed = int(np.random.SeedSequence(keys).generate_state(1)[0])
    return torch.Generator(device if device.type == "cuda" else CPU).manual_seed(seed)


class MovingAverage:
    """One module's weights and buffers follow another's, forgetting quickly at first."""

    def __init__(self, average: nn.Module, live: nn.Module, decay: float) -> None:
        self.averaged, self.current, self.decay = _floats(average), _floats(live), decay

    def update(self, step: int) -> None:
        torch._foreach_lerp_(self.averaged, self.current, 1 - min(self.decay, step / (step + 10)))


def _floats(module: nn.Module) -> list[Tensor]:
    return [tensor for tensor in module.state_dict().values() if tensor.is_floating_point()]
