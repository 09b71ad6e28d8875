"""DRC: detect feature points, recognise them, and match the three that agree best.

Here is its step 3: the three pairs of feature points that agree best in distances and labels.
"""

from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist

from shapecode.matching.anchored import Side, match_by_anchors, sketch_from
from shapecode.matching.result import Match
from shapecode.matching.settings import DrcSettings
from shapecode.matching.shape import AnalysedShape
from shapecode.support.types import Array

NEAR = 0.15  # the most by which a further pair may disagree, on average, with the anchors


def find_anchors(source: Side, target: Side, settings: DrcSettings) -> Array:
    """Rows of (source feature, target feature).

    cost = (Σ|g - g'| + floor) / Σ(g + g') · penalty ^ (labels that differ), summed over the
    triplet's three sides. Without the floor, a wrong triplet with no distortion would win,
    and a small triplet, which anchors little, would be as good as a large one. Of the
    `checked_triplets` cheapest, the one whose map of the samples is least distorted wins.
    """
    ours = np.array(list(combinations(range(len(source.among_features)), 3)))
    theirs = np.array(list(permutations(range(len(target.among_features)), 3)))
    a = source.among_features[ours, np.roll(ours, 1, axis=1)]
    b = target.among_features[theirs, np.roll(theirs, 1, axis=1)]
    cost = (cdist(a, b, "cityblock") + settings.distortion_floor) / (
        a.sum(axis=1)[:, None] + b.sum(axis=1)
    )
    penalties = _penalties(source, target, settings)
    for corner in range(3):
        cost *= penalties[ours[:, corner]][:, theirs[:, corner]]
    if (count := min(settings.checked_triplets, cost.size)) == 1:
        cheapest = cost.argmin(keepdims=True).ravel()
    else:
        cheapest = np.argpartition(cost.ravel(), count - 1)[:count]
    rows, columns = np.unravel_index(cheapest, cost.shape)
    triplets = np.stack([ours[rows], theirs[columns]], axis=2)
    if count == 1:
        return triplets[0]
    return min(triplets, key=lambda anchors: sketch_from(source, target, anchors).distortion)


def find_all_anchors(source: Side, target: Side, settings: DrcSettings) -> Array:
    """Not in the paper: after the triplet, the cheapest further pair, while one is near."""
    anchors, penalties = (
        find_anchors(source, target, settings),
        _penalties(source, target, settings),
    )
    while True:
        a, b = source.among_features[:, anchors[:, 0]], target.among_features[:, anchors[:, 1]]
        gaps = cdist(a, b, "cityblock") / len(anchors)
        gaps[anchors[:, 0]], gaps[:, anchors[:, 1]] = np.inf, np.inf
        costs = np.where(gaps < NEAR, (gaps + settings.distortion_floor / 3) * penalties, np.inf)
        if np.isinf(costs.min()):
            return anchors
        anchors = np.vstack([anchors, np.unravel_index(costs.argmin(), costs.shape)])


def _penalties(source: Side, target: Side, settings: DrcSettings) -> Array:
    """The factor on the cost of each pair of feature points."""
    if source.labels is None or target.labels is None:
        return np.ones((len(source.among_features), len(target.among_features)))
    return np.where(source.labels[:, None] == target.labels, 1.0, settings.label_penalty)


def match(source: AnalysedShape, target: AnalysedShape, settings: DrcSettings) -> Match:
    """DRC as a matcher."""
    return match_by_anchors(find_anchors, source, target, settings)
