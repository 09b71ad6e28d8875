"""Make training correspondences by bending similar training shapes onto each other."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.neighbours import chamfer_table
from shapecode.geometry.registration import bend_onto
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.support.types import Array, Json

BENT_POINTS, COMPARED_POINTS = 512, 256
KEPT_SHARE = 0.9  # the rest found nothing near, such as the arms of one chair on another


def register_pairs(
    training: Path,
    tested: Path,
    pairs: Path,
    seed: int,
    trained_on: Json,
    partners: int,
    max_shapes: int,
) -> None:
    """Make training correspondences by bending similar training shapes onto each other."""
    shapes, held = Annotations.load(training), Annotations.load(tested)
    barred = np.isin(shapes.models, [model for model in held.models[~held.seen] if model])
    arrays: dict[str, Any] = {}
    for category in {trained_on[name] for name in held.categories if name in trained_on}:
        rows = np.flatnonzero((shapes.categories == category) & (shapes.splits != "test") & ~barred)
        rows = np.random.default_rng(seed).permutation(rows)[:max_shapes]
        if len(rows) > 1:
            sparse = shapes.points[rows, :COMPARED_POINTS]
            unlike = chamfer_table(sparse, sparse) + np.diag(np.full(len(rows), np.inf))
            likest = rows[unlike.argsort(axis=1)[:, : min(partners, len(rows) - 1)]]
            chosen = [
                (row, other) for row, others in zip(rows, likest, strict=True) for other in others
            ]
            arrays[f"{category} pairs"] = chosen
            arrays[f"{category} matches"] = [
                _matches(*shapes.points[list(pair)]) for pair in chosen
            ]
    np.savez(pairs, **arrays)


def _matches(source: Array, target: Array) -> Array:
    """(2, N, 3): points of the source, and where on the target each one landed."""
    gaps, landed = KDTree(target).query(bend_onto(source[:BENT_POINTS], target[:BENT_POINTS]))
    kept = gaps.argsort()[: int(KEPT_SHARE * len(gaps))]
    return np.stack([source[kept], target[landed[kept]]])
