"""The dense classifier that reads frozen codes."""

from itertools import pairwise
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from shapecode.storage.versions import CLASSIFIER_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.support.types import Array
from shapecode.training.frozen import restore

SHARED = "shared"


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
    weights, header = read_weights(path, CLASSIFIER_FORMAT)
    with trusting_header(path):
        sizes = header["sizes"]
        heads = restore(lambda: nn.ModuleDict({k: Classifier(sizes[k]) for k in sizes}), weights)
        return cast(dict[str, Classifier], dict(heads.items())), list(map(str, header["classes"]))
