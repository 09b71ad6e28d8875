"""Principal components, and ridge regression from them. Both suit few, very long rows."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from shapecode.support.types import Array

COLUMNS_AT_ONCE = 4096  # rasters stay bytes, and only this much of them is ever floats


class Components:
    """Of training rows (N, D), found from their inner products."""

    def __init__(self, rows: Array, count: int) -> None:
        self.rows, self.centre = rows, rows.mean(axis=0, dtype=np.float32)
        gram = np.zeros((len(rows),) * 2, np.float32)
        for block in self._centred(rows):
            gram += block @ block.T
        self.squared_lengths = gram.diagonal().copy()
        squares, axes = eigh(gram, driver="evd")
        kept = np.flatnonzero(squares > 1e-6 * squares[-1])[-count:]
        self.scales, self.axes = np.sqrt(squares[kept]), axes[:, kept]

    def encode(self, rows: Array) -> tuple[Array, Array]:
        """Each row's components, and the training row that is nearest to it."""
        pairs = zip(self._centred(rows), self._centred(self.rows), strict=True)
        products = sum((ours @ theirs.T for ours, theirs in pairs), np.float32(0))
        nearest = np.argmin(self.squared_lengths - 2 * products, axis=1)
        return products @ self.axes / self.scales, nearest

    def regress(self, codes: Array, targets: Array, ridge: float) -> Array:
        """From components (B, count), by ridge regression on the training rows' `targets`."""
        weights = (codes * self.scales / (self.scales**2 + ridge)) @ self.axes.T
        weights += (1 - weights.sum(axis=1, keepdims=True)) / len(targets)  # the intercept
        weights = weights.astype(np.float32)
        return np.hstack([weights @ targets[:, at].astype(np.float32) for at in _columns(targets)])

    def _centred(self, rows: Array) -> Iterator[Array]:
        return (rows[:, at] - self.centre[at] for at in _columns(rows))


def _columns(rows: Array) -> Iterator[slice]:
    return (slice(at, at + COLUMNS_AT_ONCE) for at in range(0, rows.shape[1], COLUMNS_AT_ONCE))
