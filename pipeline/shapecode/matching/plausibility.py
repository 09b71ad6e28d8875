"""Whether two whole shapes could be poses of similar bodies."""

import numpy as np

from shapecode.matching.analysis import Outline, UnmatchableError

# A person differs from another by under 0.15, and from a cup, a chair or a table by over 0.3.
MAX_DIFFERENCE = 0.3
LEVELS = np.linspace(0.05, 1, 20)


def build_difference(source: Outline, target: Outline) -> float:
    """How far apart the two distributions of geodesic distance are, relative to their mean."""
    ours, theirs = (
        np.quantile(shape.samples.to(shape.samples), LEVELS) for shape in (source, target)
    )
    return float(2 * np.abs(ours - theirs).sum() / (ours + theirs).sum())


def check_alike(source: Outline, target: Outline) -> None:
    if (difference := build_difference(source, target)) > MAX_DIFFERENCE:
        raise UnmatchableError(
            f"distances along the two surfaces differ by {difference:.0%}, so they are not poses "
            "of similar bodies"
        )
