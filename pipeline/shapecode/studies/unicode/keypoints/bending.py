"""A descriptor with no network: where a point lands when its shape is bent onto a few peers."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapecode.geometry.local_features import POSE_FREE, SCALES, local_features
from shapecode.geometry.registration import bend_onto
from shapecode.support.types import Array

PEERS, STEERING, GLANCED = 5, 512, 256
STEERING_WEIGHT, OWN_WEIGHT, OFFSET_WEIGHT = 0.15, 0.1, 2.5
# Aligning by distance alone leaves some shapes upside down. A half turn must fit this much better.
HALF_TURNS, CLEARLY = np.array([[1, 1, 1], [-1, -1, 1], [-1, 1, -1], [1, -1, -1]]), 0.99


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
        bend_onto(carried, peer.points[:STEERING], STEERING, shape.unlike(peer, STEERING))[
            len(cloud) :
        ]
        for peer in peers
    ]
    own = OWN_WEIGHT * shape.features[KDTree(cloud).query(at)[1]]
    return np.c_[np.hstack(landed) / np.sqrt(len(peers)), own]


def _misfit(shape: Described, peer: Described) -> float:
    unlike, theirs = shape.unlike(peer, GLANCED), peer.points[:GLANCED]
    bent = bend_onto(shape.points[:GLANCED], theirs, GLANCED, unlike)
    gaps = np.sqrt(cdist(bent, theirs, "sqeuclidean") + unlike)
    return float(gaps.min(axis=0).mean() + gaps.min(axis=1).mean())
