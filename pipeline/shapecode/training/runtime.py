"""Precision, seeds and weight averaging."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

CPU = torch.device("cpu")


class Runtime(NamedTuple):
    device: torch.device = CPU
    mixed: bool = False  # networks compute in bfloat16; weights and losses stay float32
    compiled: bool = False

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.device.type, torch.bfloat16) if self.mixed else nullcontext()


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """They appear late in training, and slow a CPU severalfold.

    It must end with the training: SciPy's k-d tree steps from 0 to the next number, which is one,
    and recurses until it crashes if that counts as 0.
    """
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def generator(*keys: int) -> torch.Generator:
    """Random numbers that depend on the keys alone, so a resumed run needs no saved state.

    They are drawn on the CPU, so that every device gets the same.
    """
    return torch.Generator().manual_seed(int(np.random.SeedSequence(keys).generate_state(1)[0]))


class MovingAverage:
    """One module's weights and buffers follow another's, forgetting quickly at first."""

    def __init__(self, average: nn.Module, live: nn.Module, decay: float) -> None:
        self.averaged, self.current, self.decay = _floats(average), _floats(live), decay

    def update(self, step: int) -> None:
        torch._foreach_lerp_(self.averaged, self.current, 1 - min(self.decay, step / (step + 10)))


def _floats(module: nn.Module) -> list[Tensor]:
    return [tensor for tensor in module.state_dict().values() if tensor.is_floating_point()]
