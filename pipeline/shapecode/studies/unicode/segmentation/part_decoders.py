"""The paper's heads for parts, and how they are fitted."""

from collections.abc import Callable

import torch
from scipy.spatial import KDTree
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from shapecode.representations.points.networks import distance
from shapecode.studies.settings import SegmentationSettings
from shapecode.support.types import Array
from shapecode.training.heads import Scaler, fit_head
from shapecode.training.runtime import CPU

GRID = 32
TARGET_POINTS = 384  # drawn afresh at each step
Segmenter = Callable[[Array, Array], Array]  # a code and query points (N, 3), to parts (N,)


def _dense(code_size: int, hidden: int, outputs: int) -> nn.Sequential:
    """Its output starts at zero, so that a decoder starts as the category's typical part."""
    last = nn.Linear(hidden, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(code_size, hidden), nn.ReLU(), last)


class PartPoints(nn.Module):
    """The paper's head. Ours: one more output says whether the shape has the part at all."""

    def __init__(
        self, code_size: int, hidden: int, count: int, points: Tensor, parts: Tensor
    ) -> None:
        """`points` (S, N, 3) and `parts` (S, N) are the training shapes'."""
        super().__init__()
        self.labels = parts.unique()
        within = parts[None] == self.labels[:, None, None]
        self.present = within.any(dim=2)
        self.points, self.within = nn.Buffer(points), within
        pools = [points[mask] for mask in within]
        self.starts = nn.Buffer(
            torch.stack([pool[torch.randint(len(pool), (count,))] for pool in pools])
        )
        self.priors = nn.Buffer(torch.logit(self.present.float().mean(dim=1), eps=0.01))
        self.decoders = nn.ModuleList(_dense(code_size, hidden, 3 * count + 1) for _ in pools)

    def forward(self, codes: Tensor, part: int) -> tuple[Tensor, Tensor]:
        outputs = self.decoders[part](codes)
        points = self.starts[part] + outputs[:, 1:].unflatten(1, (-1, 3)) / 4
        return points, self.priors[part] + 4 * outputs[:, 0]

    def loss(self, codes: Tensor, rows: Tensor) -> Tensor:
        terms = []
        for part, present in enumerate(self.present[:, rows]):
            points, logits = self(codes, part)
            terms.append(0.05 * binary_cross_entropy_with_logits(logits, present.to(logits)))
            if present.any():
                having = rows[present]
                picks = torch.multinomial(self.within[part, having].float(), TARGET_POINTS, True)
                terms.append(
                    distance(points[present.nonzero()[:, 0]], self.points[having[:, None], picks])
                )
        return torch.stack(terms).sum()

    def labelled_points(self, code: Tensor) -> tuple[Tensor, Tensor]:
        decoded = [self(code[None], part) for part in range(len(self.labels))]
        points, logits = map(torch.cat, zip(*decoded, strict=True))
        kept = (logits > 0) | (logits == logits.max())
        return points[kept].flatten(0, 1), self.labels[kept].repeat_interleave(points.shape[1])


class PartVoxels(nn.Module):
    """The solo voxel variant: each part is a grid, whose cell centres stand in for points."""

    def __init__(
        self, code_size: int, hidden: int, count: int, points: Tensor, parts: Tensor
    ) -> None:
        super().__init__()
        self.labels = parts.unique()
        cells = (
            ((points + 0.5) * GRID).long().clamp(0, GRID - 1) * torch.tensor([GRID**2, GRID, 1])
        ).sum(dim=2)
        self.targets = nn.Buffer(
            torch.zeros(len(points), len(self.labels), GRID**3, dtype=torch.bool)
        )
        self.targets[
            torch.arange(len(points))[:, None], torch.searchsorted(self.labels, parts), cells
        ] = True
        shares = torch.from_numpy(self.targets.numpy().mean(axis=0)).float()
        self.priors = nn.Buffer(torch.logit(shares, eps=0.002))
        self.decoders = nn.ModuleList(_dense(code_size, hidden, GRID**3) for _ in self.labels)

    def forward(self, codes: Tensor) -> Tensor:
        return self.priors + 2 * torch.stack([decoder(codes) for decoder in self.decoders], dim=1)

    def loss(self, codes: Tensor, rows: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(self(codes), self.targets[rows].float())

    def labelled_points(self, code: Tensor) -> tuple[Tensor, Tensor]:
        chance, part = self(code[None])[0].sigmoid().max(dim=0)
        # Relative, as an unsure decoder may put no cell over a half.
        (cells,) = torch.where(chance >= 0.1 * chance.max())
        centres = (torch.stack(torch.unravel_index(cells, (GRID,) * 3), dim=1) + 0.5) / GRID - 0.5
        return centres, self.labels[part[cells]]


# Each with the setting of its hidden size. A grid has ten times a cloud's outputs, or more.
HEADS: dict[str, tuple[Callable[..., PartPoints | PartVoxels], str]] = {
    "cloud": (PartPoints, "hidden"),
    "grid": (PartVoxels, "grid_hidden"),
}


def fit_segmenter(
    kind: str,
    codes: Array,
    points: Array,
    parts: Array,
    settings: SegmentationSettings,
    seed: int,
    device: torch.device = CPU,
) -> Segmenter:
    """`codes` is (sources, shapes, code_size). Each step draws every shape's source afresh."""
    torch.manual_seed(seed)
    scale = Scaler(codes.reshape(-1, codes.shape[2]))
    make_head, hidden = HEADS[kind]
    inputs, sizes = (
        scale(codes).to(device),
        (codes.shape[2], getattr(settings, hidden), settings.points_per_part),
    )
    head = make_head(*sizes, torch.from_numpy(points), torch.from_numpy(parts).long())

    def loss(rows: torch.Tensor) -> torch.Tensor:
        return head.loss(inputs[torch.randint(len(inputs), rows.shape), rows], rows)

    fit_head(head.to(device), loss, len(points), settings)
    head.cpu()

    def segment(code: Array, queries: Array) -> Array:
        decoded, labels = head.labelled_points(scale(code))
        return labels.numpy()[KDTree(decoded.numpy()).query(queries)[1]]

    return segment
