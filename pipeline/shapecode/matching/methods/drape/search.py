"""Rough maps to start from, by geodesic distances and bearings to points that are matched.

Thousands of guesses are thinned in rounds of rising cost.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from shapecode.matching.methods.drape.proxy import NODES, Proxy
from shapecode.support.types import Array

RADII = (0.05, 0.1, 0.2)
REACH = 0.15
BEARING_WEIGHT = 0.02
DESCRIPTOR_WEIGHT = 0.02
OUR_FEATURES, THEIR_FEATURES = 12, 48
# How many moving nodes are matched, and to how many fixed ones, in each round.
SCREENED, SCREENED_PLACES = 24, 150
SAMPLES, PLACES = 64, 110
SURVIVING_SHARE = 0.1
ROUNDS = 4
BATCH = 64
PIN_VOTES = 4  # a landmark counts as this many anchors
ALIKE = 0.1  # maps that differ by less, on average, are one


class Intrinsic(NamedTuple):
    """A proxy's nodes at one scale."""

    distances: Array
    bearings: Array
    descriptors: Array  # (nodes, 2 × radii): how flat and how ample the surface round each node is

    @classmethod
    def of(cls, proxy: Proxy, scale: float = 1.0) -> "Intrinsic":
        distances, cells = np.float32(scale) * proxy.distances, proxy.cells.scaled(scale)
        summed = (cells.areas[:, None] * np.c_[cells.normals, np.ones(len(cells.areas))]).astype(
            "f"
        )
        descriptors = []
        for radius in RADII:
            sums = np.exp(-np.minimum((distances / radius) ** 2, 30)) @ summed
            descriptors += [
                np.linalg.norm(sums[:, :3], axis=1) / sums[:, 3],
                sums[:, 3] / (np.pi * radius**2),
            ]
        return cls(distances[:, :NODES].copy(), proxy.bearings, np.column_stack(descriptors))


def descriptor_cost(moving: Intrinsic, fixed: Intrinsic) -> Array:
    """(nodes, nodes): the part of the cost that needs no anchor."""
    ours, theirs = moving.descriptors, fixed.descriptors
    squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    return DESCRIPTOR_WEIGHT * np.maximum(squares, 0)


def anchor_cost(ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> Array:
    """The cost (..., N, M) of each pair, from distances g and bearings z, (..., anchors, N or M).

    It is Σ w (g - g')² + β min over θ of Σ w |z - z' exp(iθ)|², where near anchors weigh most.
    No turn θ undoes a reflection, which is what tells left from right.
    """
    (g, z), (h, y) = ours, theirs
    weights = 1 / (g + REACH) ** 2
    weights /= weights.sum(axis=-2, keepdims=True)
    own = (weights * (g**2 + BEARING_WEIGHT * abs(z) ** 2)).sum(axis=-2)
    left = np.concatenate([weights, -2 * weights * g], axis=-2)
    right = np.concatenate([h**2 + BEARING_WEIGHT * abs(y) ** 2, h], axis=-2)
    cost = left.swapaxes(-1, -2) @ right
    cost -= abs((2 * BEARING_WEIGHT * weights * z).swapaxes(-1, -2) @ y.conj())
    return cost + own[..., None]


def anchor_coordinates(nodes: Intrinsic, anchors: Array, count: int) -> tuple[Array, Array]:
    """Distances and bearings from these nodes to the first `count`."""
    return nodes.distances[:, :count][anchors], nodes.bearings[:, :count][anchors]


def find_starts(
    moving: Intrinsic, fixed: Intrinsic, share: float, guesses: int, pins: Array
) -> Array:
    """Distinct maps, best first: in each row, the fixed node for each of the first moving ones.

    The moving shape has `share` of the fixed shape's area. `pins` are pairs of nodes that are known
    to match.
    """
    unary = descriptor_cost(moving, fixed)
    anchors = _guess(moving, fixed, unary, guesses)
    anchors = np.concatenate([anchors, np.broadcast_to(pins, (len(anchors), *pins.shape))], axis=1)
    costs = np.concatenate([_screen(moving, fixed, unary, batch) for batch in _batches(anchors)])
    anchors = anchors[np.argsort(costs)[: int(SURVIVING_SHARE * guesses) + 1]]
    unary = unary[:SAMPLES, : int(PLACES / share)]
    settled = [_assign_samples(moving, fixed, unary, batch, pins) for batch in _batches(anchors)]
    costs, maps = map(np.concatenate, zip(*settled, strict=True))
    maps = maps[np.argsort(costs)]
    return maps[distinct(maps, fixed.distances)]


def distinct(maps: Array, distances: Array) -> list[int]:
    """The rows that are unlike all earlier rows that were kept."""
    kept: list[int] = []
    for index, row in enumerate(maps):
        if (distances[maps[kept], row].mean(axis=1) > ALIKE).all():
            kept.append(index)
    return kept


def _batches(rows: Array) -> list[Array]:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]


def _guess(moving: Intrinsic, fixed: Intrinsic, unary: Array, count: int) -> Array:
    """(count, 2, 2): two pairs of nodes fix an isometry that keeps orientation.

    The best agree in span and in build. The floor keeps a short span, which fixes little, out.
    """
    a, b = np.triu_indices(OUR_FEATURES, 1)
    c, d = np.nonzero(~np.eye(THEIR_FEATURES, dtype=bool))
    ours, theirs = moving.distances[a, b][:, None], fixed.distances[c, d]
    cost = ((ours - theirs) ** 2 / 4 + unary[a][:, c] + unary[b][:, d] + 0.002) / (ours + theirs)
    row, column = np.divmod(np.argpartition(cost.ravel(), count)[:count], len(c))
    return np.stack([a[row], c[column], b[row], d[column]], axis=1).reshape(-1, 2, 2)


def _screen(moving: Intrinsic, fixed: Intrinsic, unary: Array, anchors: Array) -> Array:
    """How well each guess keeps the distances among a few points."""
    ours, theirs = (
        anchor_coordinates(moving, anchors[..., 0], SCREENED),
        anchor_coordinates(fixed, anchors[..., 1], SCREENED_PLACES),
    )
    targets = (anchor_cost(ours, theirs) + unary[:SCREENED, :SCREENED_PLACES]).argmin(axis=2)
    g, h = (
        moving.distances[:SCREENED, :SCREENED],
        fixed.distances[targets[:, :, None], targets[:, None]],
    )
    stretch = (abs(g - h) / (g + h + 0.2)).mean(axis=(1, 2))
    return stretch + 0.5 * np.sqrt(unary[np.arange(SCREENED), targets]).mean(axis=1)


def _assign_samples(
    moving: Intrinsic, fixed: Intrinsic, unary: Array, anchors: Array, pins: Array
) -> tuple[Array, Array]:
    """Match samples one to one, then again with those matches as the anchors."""
    samples, places = unary.shape
    held = np.repeat(pins, PIN_VOTES, axis=0)
    ours, theirs = anchors[..., 0], anchors[..., 1]
    for _ in range(ROUNDS):
        cost = (
            anchor_cost(
                anchor_coordinates(moving, ours, samples), anchor_coordinates(fixed, theirs, places)
            )
            + unary
        )
        cost = np.sqrt(np.maximum(cost, 0))
        targets = np.array([linear_sum_assignment(each)[1] for each in cost])
        ours = np.r_[np.arange(samples), held[:, 0]]
        theirs = np.hstack([targets, np.tile(held[:, 1], (len(targets), 1))])
    return np.take_along_axis(cost, targets[..., None], axis=2).mean(axis=(1, 2)), targets
