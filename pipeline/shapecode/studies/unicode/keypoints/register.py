"""Non-rigid ICP between similar shapes: as training correspondences, and as a descriptor."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapecode.geometry.icp import nonrigid_icp
from shapecode.geometry.local_features import POSE_FREE, SCALES, local_features
from shapecode.geometry.neighbours import chamfer_table
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.support.types import Array, Json

PEERS, STEERING, GLANCED = 5, 512, 256
STEERING_WEIGHT, OWN_WEIGHT, OFFSET_WEIGHT = 0.15, 0.1, 2.5
# Aligning by distance alone leaves some shapes upside down. A half turn must fit this much better.
HALF_TURNS, CLEARLY = np.array([[1, 1, 1], [-1, -1, 1], [-1, 1, -1], [1, -1, -1]]), 0.99
BENT_POINTS, COMPARED_POINTS = 512, 256
KEPT_SHARE = 0.9  # the rest found nothing near, such as the arms of one chair on another


class Described(NamedTuple):
    points: Array
    free: Array  # features that no turn changes
    offsets: Array  # (N, scales, 3): towards the middle of each point's neighbours

    @classmethod
    def of(cls, cloud: Array) -> "Described":
        values = local_features(cloud).values
        free = values[:, :POSE_FREE] - values[:, :POSE_FREE].mean(axis=0)
        offsets = values[:, -9 * len(SCALES) :].reshape(len(cloud), -1, 9)[..., :3]
        return cls(cloud, free / free.std(axis=0).clip(1e-6), OFFSET_WEIGHT * offsets)

    def turned(self, signs: Array) -> "Described":
        return Described(self.points * signs, self.free, self.offsets * signs)

    @property
    def features(self) -> Array:
        both = np.c_[self.free, self.offsets.reshape(len(self.free), -1)]
        return both / np.sqrt(both.shape[1])

    def unlike(self, peer: "Described", count: int) -> Array:
        return STEERING_WEIGHT**2 * cdist(
            self.features[:count], peer.features[:count], "sqeuclidean"
        )


def bent_descriptors(cloud: Array, at: Array, peers: list[Described]) -> Array:
    """For places `at` (N, 3) on a cloud in the frame."""
    shape = Described.of(cloud)
    misfits = np.array(
        [sum(_misfit(shape.turned(signs), peer) for peer in peers) for signs in HALF_TURNS]
    )
    signs = HALF_TURNS[(misfits * [CLEARLY, 1, 1, 1]).argmin()]
    shape = shape.turned(signs)
    carried = np.vstack([shape.points, at * signs])
    landed = [
        nonrigid_icp(carried, peer.points[:STEERING], STEERING, shape.unlike(peer, STEERING))[
            len(cloud) :
        ]
        for peer in peers
    ]
    own = OWN_WEIGHT * shape.features[KDTree(cloud).query(at)[1]]
    return np.c_[np.hstack(landed) / np.sqrt(len(peers)), own]


def _misfit(shape: Described, peer: Described) -> float:
    unlike, theirs = shape.unlike(peer, GLANCED), peer.points[:GLANCED]
    bent = nonrigid_icp(shape.points[:GLANCED], theirs, GLANCED, unlike)
    gaps = np.sqrt(cdist(bent, theirs, "sqeuclidean") + unlike)
    return float(gaps.min(axis=0).mean() + gaps.min(axis=1).mean())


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
    gaps, landed = KDTree(target).query(nonrigid_icp(source[:BENT_POINTS], target[:BENT_POINTS]))
    kept = gaps.argsort()[: int(KEPT_SHARE * len(gaps))]
    return np.stack([source[kept], target[landed[kept]]])
