"""Read the matchers' results back in the numbering of the benchmark's own files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.support.types import Array


class Result(NamedTuple):
    anchors: Array
    sparse: Array
    dense: Array
    seconds: float
    confidence: float  # NaN if the method gives none


def results_of(index: int, maps: list[Path], ours: Array, theirs: Array) -> dict[str, Result]:
    """Each method's result on the pair with this index, given its two disguises' orders."""
    results = {}
    for path in maps:
        with np.load(path) as arrays:
            anchors, sparse = (
                np.column_stack([ours[rows[:, 0]], theirs[rows[:, 1]]])
                for rows in (arrays[f"{index} anchors"], arrays[f"{index} sparse"])
            )
            dense = theirs[arrays[f"{index} dense"]][np.argsort(ours)]
            numbers = (float(arrays[f"{index} {key}"]) for key in ("seconds", "confidence"))
            results[str(arrays["method"])] = Result(anchors, sparse, dense, *numbers)
    return results
