"""Fit point codes to part labels."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from shapecode.geometry.local_features import FEATURES, LocalFeatures
from shapecode.storage.codes import Codes
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.support.types import Array
from shapecode.training.heads import fit_head
from shapecode.training.point_code import PointCode
from shapecode.training.settings import PointCodeSettings

POINTS_PER_SHAPE = 96  # drawn afresh at each step
LABEL_SMOOTHING = 0.05
FEATURE_NOISE = 0.2  # in standard deviations


def fit_category(
    shapes: Annotations,
    codes: Codes,
    features: Callable[[int], LocalFeatures],
    rows: Array,
    settings: PointCodeSettings,
    seed: int,
    device: torch.device,
) -> tuple[PointCode, Array]:
    """A head for the shapes at `rows`, and the part that each of its outputs stands for."""
    rows = np.random.default_rng(seed).permutation(rows)[: settings.max_shapes]
    parts, numbers = np.unique(shapes.parts[rows], return_inverse=True)
    local = np.stack([features(row).with_surroundings for row in rows])
    given = np.stack([means[rows] for means in codes.means.values()])
    return fit_point_code(local, given, numbers, len(parts), settings, seed, device), parts


def fit_point_code(
    features: Array,
    codes: Array,
    parts: Array,
    count: int,
    settings: PointCodeSettings,
    seed: int,
    device: torch.device,
) -> PointCode:
    """`features` is (S, N, 2, F), `codes` (sources, S, code_size), `parts` (S, N) below `count`."""
    torch.manual_seed(seed)
    head = PointCode(codes.shape[2], settings.hidden, count, features.shape[3] - FEATURES)
    local, given, truth = (torch.from_numpy(array) for array in (features, codes, parts))
    head.centre.copy_(local[:, ::8].mean(dim=(0, 1)))
    head.spread.copy_(local[:, ::8].std(dim=(0, 1)).clamp_min(1e-6))
    head.code_spread.copy_(given.std().clamp_min(1e-6))
    local, given, truth = (one.to(device) for one in (local, given, truth))

    def loss(rows: torch.Tensor) -> torch.Tensor:
        picks = rows[:, None], torch.randint(local.shape[1], (len(rows), POINTS_PER_SHAPE))
        # One draw for a whole shape, since shapes differ from each other in just that way.
        noise = (
            FEATURE_NOISE
            * head.spread
            * torch.randn(len(rows), 1, 1, local.shape[3], device=device)
        )
        point_codes = head(local[picks] + noise, given[torch.randint(len(given), rows.shape), rows])
        logits = head.parts(point_codes).flatten(0, 1)
        return cross_entropy(logits, truth[picks].flatten().long(), label_smoothing=LABEL_SMOOTHING)

    fit_head(head.to(device), loss, len(parts), settings)
    return head.cpu().eval()
