"""Which starts are tried, and which fit wins."""

from typing import NamedTuple

import numpy as np

from shapecode.matching.methods.drape.coarse_pair import ANCHORS, CoarsePair, Trial
from shapecode.matching.methods.drape.finishing import refine
from shapecode.matching.methods.drape.fitting import Fit
from shapecode.matching.methods.drape.piecing import pieced_poses
from shapecode.matching.methods.drape.proxy import Proxy
from shapecode.matching.methods.drape.search import SAMPLES, distinct, find_starts
from shapecode.matching.methods.drape.tailoring import mended
from shapecode.matching.methods.drape.twisting import untwist
from shapecode.matching.settings import DrapeSettings
from shapecode.support.types import Array

SNUG = 0.05  # a whole fit that costs less needs no other kind of start
PART_SHARES = np.geomspace(0.1, 1, 9)
CLOSE = 1.2  # fits within this ratio of the best are refined too


class Outcome(NamedTuple):
    trial: Trial
    fit: Fit  # on fine cells
    rivals: list[tuple[float, Array]]  # for each other map, ln(its cost / ours) and its `sketch`


def whole_trials(first: Proxy, second: Proxy, pins: Array, settings: DrapeSettings) -> list[Trial]:
    """Only a shape free of fused limbs can bend as the other does, so either may be the cloth."""
    pair = CoarsePair(first, second, None, pins)
    trials = _from_search(pair, settings.guesses, settings.starts)
    if min(trial.cost for trial in trials) > SNUG:
        trials += map(pair.from_pose, pieced_poses(pair, settings.pieced_starts))
        exchanged = CoarsePair(second, first, None, pins[:, ::-1])
        trials += _from_search(exchanged, settings.guesses, settings.starts // 2)
    return trials


def part_trials(part: Proxy, whole: Proxy, pins: Array, settings: DrapeSettings) -> list[Trial]:
    pairs = (CoarsePair(part, whole, share, pins) for share in PART_SHARES)
    guesses, starts = settings.guesses, (settings.starts + 1) // 2
    return [trial for pair in pairs for trial in _from_search(pair, guesses, starts)]


def decide(trials: list[Trial], first: Proxy, second: Proxy, finalists: int) -> Outcome:
    trials = sorted(trials, key=lambda trial: trial.cost)
    sketches = np.array([sketch(trial, first) for trial in trials])
    trials = [trials[index] for index in distinct(sketches, second.distances)]
    close = [trial for trial in trials[:finalists] if trial.cost <= CLOSE * trials[0].cost]
    polished = [mended(untwist(_restarted(trial))) for trial in close]
    fits = [refine(trial) for trial in polished]
    # A part's fine cells shrink with its scale, so their costs cannot be compared.
    costs = [
        trial.score + (fit.cost - trial.fit.cost) * trial.pair.whole
        for fit, trial in zip(fits, polished, strict=True)
    ]
    best = int(np.argmin(costs))
    ratios = [cost / costs[best] for cost in costs]
    ratios += [trial.cost / trials[0].cost for trial in trials[len(close) :]]
    rivals = [
        (float(np.log(ratio)), sketch(trial, first))
        for ratio, trial in zip(ratios, polished + trials[len(close) :], strict=True)
        if trial is not polished[best]
    ]
    return Outcome(polished[best], fits[best], rivals)


def sketch(trial: Trial, first: Proxy) -> Array:
    """The second shape's node for each of the first's samples, whichever was the cloth."""
    return (trial.fit.forward if trial.bends(first) else trial.fit.backward)[:SAMPLES]


def _from_search(pair: CoarsePair, guesses: int, count: int) -> list[Trial]:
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
