"""SciPy has one too, but takes longer to load than a cached search does to run."""

import numpy as np

from shapecode.support.types import Array


def softmax(logits: Array) -> Array:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
