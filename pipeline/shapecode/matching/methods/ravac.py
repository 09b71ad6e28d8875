"""A RAVAC-style baseline: rank pairs of extremities, let triplets of them vote, and combine."""

from itertools import combinations

import numpy as np

from shapecode.matching.anchored import Side, assign, disagreement, match_by_anchors
from shapecode.matching.result import Match
from shapecode.matching.settings import RavacSettings
from shapecode.matching.shape import AnalysedShape
from shapecode.support.types import Array

MAX_OTHERS = 5
BEAM = 200
MAX_TRIPLETS = 600


def find_anchors(source: Side, target: Side, settings: RavacSettings) -> Array:
    """Rows of (source feature, target feature). Labels are not used."""
    # The first feature point is the core, which is no extremity.
    ours, theirs = source.among_features[1:, 1:], target.among_features[1:, 1:]
    costs = rank(ours, theirs)
    triplets = _triplets(shortlist(costs, settings.jump))
    if not len(triplets):
        triplets = _triplets(np.argwhere(np.isfinite(costs)))
    (s, t), (next_s, next_t) = triplets.T, np.roll(triplets, 1, axis=1).T
    likely = np.argsort(np.abs(ours[s, next_s] - theirs[t, next_t]).sum(axis=0))
    triplets = triplets[likely[:MAX_TRIPLETS]]
    distortions = _regional_distortions(source, target, 1 + triplets)
    votes = np.exp((distortions.min() - distortions) / settings.vote_width)
    return 1 + combine(triplets, votes, costs.shape, settings.min_confidence)


def rank(ours: Array, theirs: Array) -> Array:
    """For each pair: the least distortion of a map that holds it and k others, averaged over k."""
    # mismatch[s, t] is the table of |g(s, s') - g(t, t')|; it is infinite where a point repeats.
    mismatch = np.abs(ours[:, None, :, None] - theirs[None, :, None, :])
    mismatch[np.arange(len(ours)), :, np.arange(len(ours))] = np.inf
    mismatch[:, np.arange(len(theirs)), :, np.arange(len(theirs))] = np.inf
    table = mismatch.reshape(len(ours) * len(theirs), -1)
    others = min(MAX_OTHERS, len(ours) - 1, len(theirs) - 1)
    costs = [np.mean(_least_distortions(table, pair, others)[1:]) for pair in range(len(table))]
    return np.reshape(costs, (len(ours), len(theirs)))


def _least_distortions(table: Array, pair: int, others: int) -> list[float]:
    """A beam search, as trying every map of five others takes minutes."""
    totals, additions, names = np.zeros(1), table[[pair]], np.zeros(1, np.int64)
    tags = np.random.default_rng(0).integers(2**60, size=len(table))
    least = []
    for size in range(2, others + 2):
        grown = (totals[:, None] + additions).ravel()
        best = np.argsort(grown)[: BEAM * size]
        # A map can be reached in several orders; the sum of its pairs' tags is the same in each.
        distinct = np.unique((names[:, None] + tags).ravel()[best], return_index=True)[1]
        best = best[np.sort(distinct)[:BEAM]]
        maps, added = np.divmod(best, len(table))
        totals, additions = grown[best], additions[maps] + table[added]
        names = names[maps] + tags[added]
        least.append(totals[0] / (size * (size - 1) / 2))
    return least


def shortlist(costs: Array, jump: float) -> Array:
    """Each source point's targets before the first gap of over `jump` times its mean gap."""
    kept = []
    for point, row in enumerate(costs):
        gaps = np.diff(np.sort(row))
        count = np.append(gaps > jump * gaps.mean(), True).argmax() + 1
        kept += [(point, match) for match in np.argsort(row)[:count]]
    return np.array(kept)


def _triplets(pairs: Array) -> Array:
    """(T, 3, 2): every three pairs that repeat no point."""
    triplets = pairs[np.array(list(combinations(range(len(pairs)), 3)))]
    return triplets[(triplets != np.roll(triplets, 1, axis=1)).all(axis=(1, 2))]


def _regional_distortions(source: Side, target: Side, triplets: Array) -> Array:
    """Match the samples of the region that each triplet spans, and measure that map."""
    sides = [(side.among_features, side.features_to_samples) for side in (source, target)]
    ours, theirs = source.among_samples, target.among_samples
    distortions = []
    for triplet in triplets:
        regions, distances = [], []
        for (among, to_samples), points in zip(sides, triplet.T, strict=True):
            farthest = to_samples[points].max(axis=0)
            span = max(among[points][:, points].max(), np.median(farthest))
            regions.append(np.flatnonzero(farthest <= 1.05 * span))
            distances.append(to_samples[points][:, regions[-1]])
        s, t = assign(*distances).T
        distortions.append(
            disagreement(ours, theirs, np.column_stack([regions[0][s], regions[1][t]]))
        )
    return np.array(distortions)


def combine(triplets: Array, votes: Array, shape: tuple[int, ...], min_confidence: float) -> Array:
    """Take the pair with most votes, strike its row and column, and repeat.

    Triplets that contradict a chosen pair stop voting, or a map and its mirror image would mix.
    """
    chosen: list[tuple[int, ...]] = []
    first = 0.0
    while True:
        tally = np.zeros(shape)
        np.add.at(tally, (triplets[:, :, 0], triplets[:, :, 1]), votes[:, None])
        for pair in chosen:
            tally[pair] = 0
        if tally.max() == 0 or (len(chosen) >= 3 and tally.max() < min_confidence * first):
            return np.array(chosen)
        first = first or tally.max()
        chosen.append(tuple(map(int, np.unravel_index(tally.argmax(), shape))))
        same = triplets == chosen[-1]
        votes = votes * (same[:, :, 0] == same[:, :, 1]).all(axis=1)


def match(source: AnalysedShape, target: AnalysedShape, settings: RavacSettings) -> Match:
    """The baseline as a matcher."""
    return match_by_anchors(find_anchors, source, target, settings)
