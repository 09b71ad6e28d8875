"""The few shapes that a task's figure draws. Each array's key ends in its category."""

from pathlib import Path

import numpy as np

from shapecode.support.types import Array

MAX_CATEGORIES = 20


def read_examples(files: list[Path]) -> dict[Path, dict[str, Array]]:
    """All methods' arrays together, by folder, which is one for each set."""
    sets: dict[Path, dict[str, Array]] = {}
    for file in files:
        with np.load(file) as arrays:
            sets.setdefault(file.parent, {}).update(arrays)
    return sets


def categories_of(arrays: dict[str, Array]) -> list[str]:
    names = [key.removeprefix("cloud/") for key in arrays if key.startswith("cloud/")]
    return sorted(names)[:MAX_CATEGORIES]
