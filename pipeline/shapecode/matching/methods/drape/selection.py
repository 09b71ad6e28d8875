"""Which starts are tried, which fit wins, and how far to trust it."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from shapecode.matching.methods.drape.coarse_pair import ANCHORS, CoarsePair, Trial
from shapecode.matching.methods.drape.fitting import Fit, no_penalties
from shapecode.matching.methods.drape.piecing import piecewise_rigid_poses
from shapecode.matching.methods.drape.proxy import NODES, Proxy
from shapecode.matching.methods.drape.refinement import refine, repair_tears, sidedness, untwist
from shapecode.matching.methods.drape.rigid import rigid_fit
from shapecode.matching.methods.drape.search import SAMPLES, distinct, find_starts
from shapecode.matching.settings import DrapeSettings
from shapecode.support.types import Array

GOOD_FIT = 0.05  # a whole fit that costs less needs no other kind of start
PART_SHARES = np.geomspace(0.1, 1, 9)
CURVATURE_COST = 0.04
CLOSE = 1.2  # fits within this ratio of the best are refined too
# The log odds of a sound map, by logistic regression on the development pairs: a constant, and the
# weights of the cost, the agreement of curvatures and the share of tears.
SOUND_ODDS = np.array([19.92, -261, 4.9, -32])
# One sound map in 50 keeps its limbs' sides less well than this, and so do most exchanged legs.
LEAST_SIDED, SIDED_WIDTH = 0.43, 0.03
BAD_TEARS = 0.05
PART_FACTOR = 1.5  # a part's cost counts gaps one way only
MARGIN = 0.022  # a rival that costs this much more, in proportion, is e times less likely
ELSEWHERE, ANOTHER_MAP = 0.1, 0.2
BAD_LOCAL_COST, LOCAL_SLOPE, SMOOTHING = 0.083, 3.4, 20
MAX_GAP = 0.05


class Outcome(NamedTuple):
    trial: Trial
    fit: Fit  # on fine cells
    agreement: float  # of curvatures
    rivals: list[tuple[float, Array]]  # each other map's ln(its cost / ours), and its `coarse_map`


def whole_trials(first: Proxy, second: Proxy, pins: Array, settings: DrapeSettings) -> list[Trial]:
    """Only a shape free of fused limbs can bend as the other does, so either may have to move."""
    pair = CoarsePair(first, second, None, pins)
    trials = [*search_trials(pair, settings.guesses, settings.starts), rigid_trial(pair)]
    if min(trial.cost for trial in trials) > GOOD_FIT:
        trials += map(pair.from_pose, piecewise_rigid_poses(pair, settings.pieced_starts))
        exchanged = CoarsePair(second, first, None, pins[:, ::-1])
        trials += search_trials(exchanged, settings.guesses, settings.starts // 2)
    return trials


def part_trials(part: Proxy, whole: Proxy, pins: Array, settings: DrapeSettings) -> list[Trial]:
    """Fits of a part to the whole, at each of its possible scales."""
    pairs = (CoarsePair(part, whole, share, pins) for share in PART_SHARES)
    guesses, starts = settings.guesses, (settings.starts + 1) // 2
    return [trial for pair in pairs for trial in search_trials(pair, guesses, starts)]


def select_best(trials: list[Trial], first: Proxy, second: Proxy, finalists: int) -> Outcome:
    """Refine up to `finalists` distinct trials, and give the best with its rivals."""
    trials = sorted(trials, key=lambda trial: trial.cost)
    coarse_maps = np.array([coarse_map(trial, first) for trial in trials])
    trials = [trials[index] for index in distinct(coarse_maps, second.distances)]
    close = [trial for trial in trials[:finalists] if trial.cost <= CLOSE * trials[0].cost]
    polished = [repair_tears(untwist(_restarted(trial))) for trial in close]
    fits = [refine(trial) for trial in polished]
    agreements = list(map(curvature_agreement, polished, fits))
    scores = [
        trial.cost + CURVATURE_COST * (1 - one)
        for trial, one in zip(polished, agreements, strict=True)
    ]
    best = int(np.argmin(scores))
    ratios = [score / scores[best] for score in scores]
    ratios += [trial.cost / trials[0].cost for trial in trials[len(close) :]]
    rivals = [
        (float(np.log(ratio)), coarse_map(trial, first))
        for ratio, trial in zip(ratios, polished + trials[len(close) :], strict=True)
        if trial is not polished[best]
    ]
    return Outcome(polished[best], fits[best], agreements[best], rivals)


def rigid_trial(pair: CoarsePair) -> Trial:
    """From the best fit with no bending."""
    return pair.fit_from(rigid_fit(pair.solver.cells, pair.fixed).pose, no_penalties(NODES))


def hinted_trial(source: Proxy, target: Proxy, pins: Array, hint: Array) -> Trial:
    """From a map (V,) between the surfaces' vertices that was found in another way."""
    vertices = KDTree(source.vertices).query(source.cells.points[:ANCHORS])[1]
    targets = target.nodes_of_cells()[target.cell_of[hint[vertices]]]
    return CoarsePair(source, target, None, pins).from_map(targets)


def curvature_agreement(trial: Trial, fit: Fit) -> float:
    """The correlation of curvatures at matched fine cells. Bending cannot forge a face or a
    hoof."""
    ours, theirs = trial.pair.curvatures
    return float(np.nan_to_num(np.corrcoef(ours, theirs[fit.forward])[0, 1]))


def coarse_map(trial: Trial, first: Proxy) -> Array:
    """The second shape's node for each of the first's samples, whichever was the moving shape."""
    return (trial.fit.forward if trial.bends(first) else trial.fit.backward)[:SAMPLES]


def search_trials(pair: CoarsePair, guesses: int, count: int) -> list[Trial]:
    """Fits from the best `count` maps that keep geodesic distances."""
    maps = find_starts(pair.ours, pair.theirs, pair.share, guesses, pair.pinned)
    return [pair.from_map(targets) for targets in maps[:count]]


def _restarted(trial: Trial) -> Trial:
    """Restart from a fit's own map, which pulls in stray limbs. A part tries new scales too."""
    pairs = [trial.pair]
    if not trial.pair.whole:
        shares = trial.pair.share * (PART_SHARES[1] / PART_SHARES[0]) ** np.array([-0.5, 0.5])
        pairs += [
            CoarsePair(*trial.pair.proxies, min(share, 1), trial.pair.pins) for share in shares
        ]
    again = [pair.from_map(trial.fit.forward[:ANCHORS]) for pair in pairs]
    return min([trial, *again], key=lambda each: each.cost)


def misfit(outcome: Outcome) -> float:
    """The winner's score, on one scale for wholes and parts."""
    trial = outcome.trial
    return trial.cost * (1 if trial.pair.whole else PART_FACTOR) + CURVATURE_COST * (
        1 - outcome.agreement
    )


def map_confidence(outcome: Outcome, first: Proxy, second: Proxy) -> tuple[float, Array]:
    """For the map, and for each cell of `first`: the probability that it is right."""
    trial = outcome.trial
    cost = trial.cost * (1 if trial.pair.whole else PART_FACTOR)
    sound = expit(SOUND_ODDS @ [1, cost, outcome.agreement, trial.tears.mean()])
    sound *= 1 - expit((LEAST_SIDED - sidedness(trial)) / SIDED_WIDTH) / 2
    maps = np.array([coarse_map(trial, first), *(targets for _, targets in outcome.rivals)])
    apart = second.distances[maps[0], maps]
    odds = np.exp(-np.array([0, *(margin for margin, _ in outcome.rivals)]) / MARGIN)
    probabilities = sound * odds / odds.sum()
    at_samples = probabilities @ (apart < ELSEWHERE)
    return float(probabilities @ (apart.mean(axis=1) < ANOTHER_MAP)), at_samples[
        first.nodes_of_cells(SAMPLES)
    ]


def local_confidence(outcome: Outcome, cells: Array, gaps: Array) -> Array:
    """For vertices at these moving cells, `gaps` from their targets: 1 if all fits there."""
    pair = outcome.trial.pair
    moving = pair.fine_moving
    costs = moving.smoothed(outcome.fit.costs * pair.share / moving.areas, SMOOTHING)[cells]
    tears = moving.smoothed(outcome.trial.tears[pair.node_of], SMOOTHING)[cells]
    doubts = (costs / BAD_LOCAL_COST) ** LOCAL_SLOPE + (tears / BAD_TEARS) ** 2
    return np.exp(-((gaps / MAX_GAP) ** 4)) / (1 + doubts)
