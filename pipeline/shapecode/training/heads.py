"""The loop that fits a small head to frozen codes, for a fixed number of steps."""

from collections.abc import Callable
from math import cos, pi

import torch
from torch import Tensor, nn

from shapecode.support.errors import ShapecodeError
from shapecode.support.progress import Progress
from shapecode.support.types import Array
from shapecode.training.settings import HeadSettings


class Scaler:
    """Centres codes on a category's training shapes, and gives them unit spread."""

    def __init__(self, codes: Array) -> None:
        self.centre, self.spread = (
            codes.mean(axis=0),
            max(float(codes.var(axis=0).mean()), 1e-12) ** 0.5,
        )

    def __call__(self, codes: Array) -> Tensor:
        return torch.from_numpy((codes - self.centre) / self.spread)


def fit_head(
    head: nn.Module,
    loss: Callable[[Tensor], Tensor],
    examples: int,
    settings: HeadSettings,
    task: str = "",
) -> None:
    """`loss` takes a batch of example numbers. The rate falls to zero, so the last step is kept."""
    optimiser = torch.optim.Adam(head.parameters(), settings.learning_rate, fused=True)
    progress = Progress(task, settings.steps, "steps")
    for step in range(settings.steps):
        value = loss(torch.randperm(examples)[: settings.batch_size])
        if not value.isfinite():
            raise ShapecodeError("a task's head diverged to NaN. Lower its learning_rate.")
        optimiser.param_groups[0]["lr"] = (
            settings.learning_rate * (1 + cos(pi * step / settings.steps)) / 2
        )
        optimiser.zero_grad()
        value.backward()
        optimiser.step()
        if task:
            progress.advance()
    head.requires_grad_(False)
