"""Fit the point descriptor to approximate correspondences."""

from collections.abc import Callable

import numpy as np
import torch

from shapecode.support.types import Array, Settings
from shapecode.training.heads import Scaler, fit_head
from shapecode.studies.unicode.keypoints.descriptor import Descriptor, semi_hard_triplet_loss

POINTS_PER_PAIR = 48
MIN_NEGATIVE_GAP = 0.05  # nearer points are too alike to push apart
DescriptorHead = Callable[[Array, Array], Array]  # a code and points (N, 3), to descriptors (N, 16)


def fit_descriptor(
    codes: Array, pairs: Array, matches: Array, settings: Settings, seed: int
) -> DescriptorHead:
    """`codes` is (sources, shapes, code_size), `pairs` (P, 2), `matches` (sources, P, 2, N, 3).

    Local features may follow each xyz. Sources that see the same points may share one row.
    """
    torch.manual_seed(seed)
    scale = Scaler(codes[:, np.unique(pairs)].reshape(-1, codes.shape[2]))
    inputs, ends, points = scale(codes), torch.from_numpy(pairs), torch.from_numpy(matches).float()
    head = Descriptor(codes.shape[2], settings["hidden"], settings["repeats"], points.shape[4] - 3)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        picked = torch.randperm(points.shape[3])[:POINTS_PER_PAIR]
        sides = []
        for end in (0, 1):
            source = torch.randint(len(inputs), rows.shape)
            at = points[source % len(points), rows, end][:, picked]
            sides.append(head(at, inputs[source, ends[rows, end]]))
        apart = torch.cdist(at[..., :3], at[..., :3]) > MIN_NEGATIVE_GAP
        return semi_hard_triplet_loss(sides[0], sides[1], apart, settings["margin"])

    fit_head(head, loss, len(pairs), settings)
    return lambda code, at: head(torch.from_numpy(at).float()[None], scale(code)[None])[0].numpy()
