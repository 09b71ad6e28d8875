"""How alike two rasters are. Each function takes two batches and gives one value a shape."""

import numpy as np

from shapecode.support.types import Array


def intersection_over_union(first: Array, second: Array) -> Array:
    """The IoU (B,) of two batches of occupancy grids (B, ...)."""
    a, b = (grids.reshape(len(grids), -1).astype(bool) for grids in (first, second))
    return (a & b).sum(axis=1) / np.maximum((a | b).sum(axis=1), 1)


def psnr(first: Array, second: Array) -> Array:
    """Peak signal-to-noise ratio of 8-bit images in decibels, at most 100."""
    errors = (first.astype(np.float32) - second).reshape(len(first), -1) / 255
    return -10 * np.log10(np.maximum((errors**2).mean(axis=1), 1e-10))
