"""Fit part decoders, and label points by their nearest decoded point."""

from collections.abc import Callable

import torch
from scipy.spatial import KDTree

from shapecode.support.types import Array, Settings
from shapecode.training.heads import Scaler, fit_head
from shapecode.studies.unicode.segmentation.part_decoders import PartPoints, PartVoxels

# Each with the setting of its hidden size. A grid has ten times a cloud's outputs, or more.
HEADS: dict[str, tuple[Callable[..., PartPoints | PartVoxels], str]] = {
    "cloud": (PartPoints, "hidden"),
    "grid": (PartVoxels, "grid_hidden"),
}
Segmenter = Callable[[Array, Array], Array]  # a code and query points (N, 3), to parts (N,)


def fit_segmenter(
    kind: str, codes: Array, points: Array, parts: Array, settings: Settings, seed: int
) -> Segmenter:
    """`codes` is (sources, shapes, code_size). Each step draws every shape's source afresh."""
    torch.manual_seed(seed)
    scale = Scaler(codes.reshape(-1, codes.shape[2]))
    make_head, hidden = HEADS[kind]
    inputs, sizes = scale(codes), (codes.shape[2], settings[hidden], settings["points_per_part"])
    head = make_head(*sizes, torch.from_numpy(points), torch.from_numpy(parts).long())

    def loss(rows: torch.Tensor) -> torch.Tensor:
        return head.loss(inputs[torch.randint(len(inputs), rows.shape), rows], rows)

    fit_head(head, loss, len(points), settings)

    def segment(code: Array, queries: Array) -> Array:
        decoded, labels = head.labelled_points(scale(code))
        return labels.numpy()[KDTree(decoded.numpy()).query(queries)[1]]

    return segment
