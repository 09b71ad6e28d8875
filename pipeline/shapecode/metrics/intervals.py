"""Confidence intervals of a mean effect, over test cases and over seeds of training."""

from collections.abc import Callable

import numpy as np
from scipy.stats import t

from shapecode.support.types import Array


def mean_and_margin(effects: Array, level: float = 0.95) -> tuple[float, float]:
    """The mean of `effects` (seeds, cases), and half the width of its t interval.

    Every seed is tested on the same cases, so the two variances of the mean are added, with
    Satterthwaite's degrees of freedom. That counts their interaction twice, and so errs wide.
    """
    if effects.shape[1] < 2:
        return float(effects.mean()), np.inf
    means = [one for one in (effects.mean(axis=0), effects.mean(axis=1)) if len(one) > 1]
    counts = np.array([len(one) for one in means])
    variances = np.array([one.var(ddof=1) for one in means]) / counts
    if (total := variances.sum()) < 1e-24:
        return float(effects.mean()), 0.0
    freedom = total**2 / (variances**2 / (counts - 1)).sum()
    return float(effects.mean()), float(t.ppf((1 + level) / 2, freedom) * np.sqrt(total))


def jackknife(statistic: Callable[[Array], float], count: int, groups: int = 100) -> Array:
    """Values (groups,) that stand in for independent cases, where cases affect each other's scores.

    `statistic` takes a mask (count,) of the cases to keep. The values' mean is the whole statistic.
    """
    groups = min(groups, count)
    dealt = np.random.default_rng(0).permutation(count) % groups
    without = np.array([statistic(dealt != group) for group in range(groups)])
    return statistic(dealt >= 0) - (groups - 1) * (without - without.mean())
