"""The paper's descriptor of a point, and how it is fitted."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from shapecode.studies.settings import CorrespondenceSettings
from shapecode.support.types import Array
from shapecode.training.heads import Scaler, fit_head
from shapecode.training.runtime import CPU

SIZE = 16
POINTS_PER_PAIR = 48
MIN_NEGATIVE_GAP = 0.05  # nearer points are too alike to push apart
DescriptorHead = Callable[[Array, Array], Array]  # a code and points (N, 3), to descriptors (N, 16)


class Descriptor(nn.Module):
    def __init__(self, code_size: int, hidden: int, repeats: int, local: int = 0) -> None:
        super().__init__()
        self.repeats = repeats
        # One dense layer on [xyz, …, xyz, code], split so that the code's share is worked out once.
        self.of_point, self.of_code = (
            nn.Linear(3 * repeats + local, hidden),
            nn.Linear(code_size, hidden),
        )
        self.rest = nn.Sequential(
            nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, SIZE)
        )

    def forward(self, points: Tensor, codes: Tensor) -> Tensor:
        """Points (B, N, 3 + local) and codes (B, code_size), to (B, N, SIZE).

        A point is its xyz in the frame, and then any local features.
        """
        given = torch.cat([4 * points[..., :3].repeat(1, 1, self.repeats), points[..., 3:]], dim=2)
        joined = self.of_point(given) + self.of_code(codes / 4)[:, None]
        return normalize(self.rest(joined), dim=2)


def semi_hard_triplet_loss(
    anchors: Tensor, positives: Tensor, apart: Tensor, margin: float
) -> Tensor:
    """Row i of `positives` (B, N, D) matches row i of `anchors`; rows `apart` (B, N, N) do not.

    Each anchor's negative is the nearest one that is farther than its positive.
    """
    distances = (2 - 2 * anchors @ positives.mT).clamp_min(1e-8).sqrt()
    own = distances.diagonal(dim1=1, dim2=2)
    negative = distances.masked_fill(~apart | (distances <= own[..., None]), torch.inf).amin(dim=2)
    return (own - negative + margin).relu().mean()


def fit_descriptor(
    codes: Array,
    pairs: Array,
    matches: Array,
    settings: CorrespondenceSettings,
    seed: int,
    device: torch.device = CPU,
) -> DescriptorHead:
    """`codes` is (sources, shapes, code_size), `pairs` (P, 2), `matches` (sources, P, 2, N, 3).

    Local features may follow each xyz. Sources that see the same points may share one row.
    """
    torch.manual_seed(seed)
    scale = Scaler(codes[:, np.unique(pairs)].reshape(-1, codes.shape[2]))
    inputs, ends = scale(codes).to(device), torch.from_numpy(pairs)
    points = torch.from_numpy(matches).to(device, torch.float32)
    head = Descriptor(codes.shape[2], settings.hidden, settings.repeats, points.shape[4] - 3)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        picked = torch.randperm(points.shape[3])[:POINTS_PER_PAIR]
        sides = []
        for end in (0, 1):
            source = torch.randint(len(inputs), rows.shape)
            at = points[source % len(points), rows, end][:, picked]
            sides.append(head(at, inputs[source, ends[rows, end]]))
        apart = torch.cdist(at[..., :3], at[..., :3]) > MIN_NEGATIVE_GAP
        return semi_hard_triplet_loss(sides[0], sides[1], apart, settings.margin)

    fit_head(head.to(device), loss, len(pairs), settings)
    head.cpu()
    return lambda code, at: head(torch.from_numpy(at).float()[None], scale(code)[None])[0].numpy()
