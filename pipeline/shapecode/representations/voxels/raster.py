"""Solid occupancy, indexed [x, y, z]."""

import numpy as np
from scipy.ndimage import label

from shapecode.geometry.voxelisation import solid_voxels
from shapecode.metrics.likeness import intersection_over_union
from shapecode.representations.voxels.thickness import bulk, grown
from shapecode.support.types import Array, Json

MEASURE = "IoU ↑"
likeness = intersection_over_union
FINE_MEASURE = "IoU of thin parts ↑"
TWIN_IOU = 0.95
TWINS = f"a voxel IoU over {TWIN_IOU}"
PART_DECODER = "grid"


def rasterise(triangles: Array, settings: Json) -> Array:
    """Booleans (R, R, R): the solid that triangles (F, 3, 3) enclose."""
    return solid_voxels(triangles, settings["resolution"])


def occupancy(raster: Array, side: int) -> Array:
    """How full each cell of a coarser grid (side, side, side) is."""
    return raster.reshape([side, len(raster) // side] * 3).mean(axis=(1, 3, 5))


def are_twins(first: Array, second: Array) -> Array:
    """Whether each two grids (B, R, R, R) are nearly the same."""
    return intersection_over_union(first, second) > TWIN_IOU


def fine_likeness(decoded: Array, truth: Array) -> Array:
    """IoU away from the true shape's bulk; NaN for a shape with no thin part there."""
    away = ~grown(bulk(truth.astype(bool)))
    overlap = intersection_over_union(decoded & away, truth & away)
    return np.where((truth & away).any(axis=(1, 2, 3)), overlap, np.nan)


def locate(points: Array, settings: Json) -> Array:
    """All that is known of a point is the centre of the cell that holds it."""
    side = settings["resolution"]
    return (np.floor((points + 0.5) * side).clip(0, side - 1) + 0.5) / side - 0.5


def as_vectors(rasters: Array) -> Array:
    """Grids (B, R, R, R) as rows of voxels."""
    return rasters.reshape(len(rasters), -1)


def from_vectors(vectors: Array, shape: tuple[int, ...]) -> Array:
    """Rows of occupancies as booleans (B, *shape)."""
    return vectors.reshape(-1, *shape) > 0.5


def largest_piece(rasters: Array) -> Array:
    """Cells that share only a corner are joined, as those of a slanting rod are."""
    pieces = (label(grid, np.ones((3, 3, 3)))[0][grid] for grid in rasters)
    return np.array([np.bincount(numbers, minlength=1).max() for numbers in pieces])
