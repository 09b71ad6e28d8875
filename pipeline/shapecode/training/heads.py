"""Small heads on frozen codes: the loop that fits one, and the dense classifier."""

from collections.abc import Callable
from itertools import pairwise
from math import cos, pi
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from shapecode.storage.versions import CLASSIFIER_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.support.errors import ShapecodeError
from shapecode.support.progress import Progress
from shapecode.support.types import Array
from shapecode.training.frozen import restore
from shapecode.training.runtime import flushing_denormals
from shapecode.training.settings import HeadSettings

SHARED = "shared"
CHECK_EVERY = 50  # steps


class Scaler:
    """Centres codes on a category's training shapes, and gives them unit spread."""

    def __init__(self, codes: Array) -> None:
        self.centre, self.spread = (
            codes.mean(axis=0),
            max(float(codes.var(axis=0).mean()), 1e-12) ** 0.5,
        )

    def __call__(self, codes: Array) -> Tensor:
        return torch.from_numpy((codes - self.centre) / self.spread)


@flushing_denormals()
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
        # Reading it stalls a GPU, and NaN stays in the weights until it is seen.
        if (settings.steps - 1 - step) % CHECK_EVERY == 0 and not value.isfinite():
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


class Classifier(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self, sizes: list[int]) -> None:
        """`sizes` runs from the code's length, through the hidden layers, to the class count."""
        super().__init__()
        self.sizes = sizes
        self.register_buffer("centre", torch.zeros(sizes[0]))
        self.register_buffer("scale", torch.ones(()))
        layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
        self.layers = nn.Sequential(*layers[:-1])

    def forward(self, codes: Tensor) -> Tensor:
        return self.layers((codes - self.centre) / self.scale)

    @torch.no_grad()
    def probabilities(self, codes: Array) -> Array:
        return self(torch.from_numpy(codes)).softmax(dim=1).numpy()


def save_classifiers(
    path: Path, heads: dict[str, Classifier], classes: list[str], model: str
) -> None:
    """`heads` has an entry for each representation, or just SHARED. `model` is a digest."""
    header = {"classes": classes, "sizes": {name: head.sizes for name, head in heads.items()}}
    write_weights(
        path, CLASSIFIER_FORMAT, nn.ModuleDict(heads).state_dict(), header | {"model": model}
    )


def load_classifiers(path: Path) -> tuple[dict[str, Classifier], list[str]]:
    """The file's classifiers by representation, and their classes."""
    weights, header = read_weights(path, CLASSIFIER_FORMAT)
    with trusting_header(path):
        sizes = header["sizes"]
        heads = restore(lambda: nn.ModuleDict({k: Classifier(sizes[k]) for k in sizes}), weights)
        return cast(dict[str, Classifier], dict(heads.items())), list(map(str, header["classes"]))
