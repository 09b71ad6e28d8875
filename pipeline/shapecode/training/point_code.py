"""A code for each point of a surface: its local features, and its shape's code at that point."""

from pathlib import Path
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from shapecode.geometry.alignment import MassLayout
from shapecode.geometry.local_features import FEATURES, POSE_FREE, LocalFeatures
from shapecode.representations.grid_code import local_channels, read_at
from shapecode.storage.versions import PARTS_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.support.types import Array
from shapecode.training.frozen import restore

POSE_DROPOUT = 0.25  # a few training shapes are easily told apart by their pose, and memorised
SMOOTHING_STEPS = 3


class PointCode(nn.Module):
    centre: Tensor
    spread: Tensor
    code_spread: Tensor

    def __init__(self, code_size: int, hidden: int, parts: int, image_size: int = 0) -> None:
        """`image_size` is how many of an image model's features lead each point's own."""
        super().__init__()
        self.sizes, self.image_size = [code_size, hidden, parts, image_size], image_size
        features = image_size + FEATURES
        self.register_buffer("centre", torch.zeros(2, features))
        self.register_buffer("spread", torch.ones(2, features))
        # The codes are not centred: the mean code of a few shapes would decode to those shapes.
        self.register_buffer("code_spread", torch.ones(()))
        self.of_point = nn.Linear(2 * features + local_channels(code_size), hidden)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU())
        self.parts = nn.Linear(hidden, parts)

    def forward(self, features: Tensor, codes: Tensor) -> Tensor:
        """Features (B, N, 2, F) and codes (B, code_size), to point codes (B, N, hidden)."""
        local = ((features - self.centre) / self.spread).clamp(-5, 5)
        posed = self.image_size + POSE_FREE  # these features start with the point's position
        return self.rest(self._joined(local, codes, features[:, :, 0, posed : posed + 3]))

    def _joined(self, local: Tensor, codes: Tensor, points: Tensor) -> Tensor:
        there = read_at(codes / self.code_spread, points)
        if self.training:
            kept = torch.rand(*local.shape[:2], 1, device=local.device) > POSE_DROPOUT
            local[..., self.image_size + POSE_FREE :] *= kept[..., None]
            there = there * kept
        return self.of_point(torch.cat([local.flatten(2), there], dim=2))

    @torch.no_grad()
    def probabilities(self, local: LocalFeatures, code: Array) -> Array:
        """Each point's probability of each part (N, parts), smoothed along the surface."""
        codes = self(torch.from_numpy(local.with_surroundings)[None], torch.from_numpy(code)[None])
        return local.spread(self.parts(codes[0]).softmax(dim=1).numpy(), SMOOTHING_STEPS)


class SummaryPointCode(PointCode):
    """The head of earlier files. It reads 16 numbers that sum up the whole shape's code."""

    code_centre: Tensor

    def __init__(self, code_size: int, hidden: int, parts: int, image_size: int = 0) -> None:
        super().__init__(code_size, hidden, parts, image_size)
        self.register_buffer("code_centre", torch.zeros(code_size))
        self.summary, self.of_shape = nn.Linear(code_size, 16), nn.Linear(16, hidden)
        self.of_point = nn.Linear(2 * (image_size + FEATURES), hidden)

    def _joined(self, local: Tensor, codes: Tensor, points: Tensor) -> Tensor:
        summary = self.summary((codes - self.code_centre) / self.code_spread).tanh()
        return self.of_point(local.flatten(2)) + self.of_shape(summary)[:, None]


class Category(NamedTuple):
    head: PointCode
    parts: list[str]
    layout: MassLayout  # to tell category and pose by


def save_categories(path: Path, categories: dict[str, Category], model: str) -> None:
    """`model` is the digest of the model whose codes they were trained on."""
    weights = nn.ModuleList(one.head for one in categories.values()).state_dict()
    for index, one in enumerate(categories.values()):
        weights |= {f"{k} {index}": torch.from_numpy(v) for k, v in one.layout._asdict().items()}
    listed = [[name, one.parts, one.head.sizes] for name, one in categories.items()]
    write_weights(path, PARTS_FORMAT, weights, {"categories": listed, "model": model})


def load_categories(path: Path) -> dict[str, Category]:
    """By name, each category's part head, part names and layout."""
    weights, header = read_weights(path, PARTS_FORMAT)

    with trusting_header(path):
        listed = header["categories"]
        layouts = [
            MassLayout(*(weights.pop(f"{name} {index}") for name in MassLayout._fields))
            for index in range(len(listed))
        ]
        network = SummaryPointCode if header.get("reads_summary") else PointCode
        heads = restore(lambda: nn.ModuleList(network(*sizes) for *_, sizes in listed), weights)
        return {
            name: Category(cast(PointCode, head), parts, mass)
            for (name, parts, _), head, mass in zip(listed, heads, layouts, strict=True)
        }
