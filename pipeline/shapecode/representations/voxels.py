"""Solid occupancy, indexed [x, y, z]."""

from shapecode.geometry.voxelisation import solid_voxels
from shapecode.metrics.likeness import intersection_over_union
from shapecode.support.types import Array, Settings

MEASURE = "IoU ↑"
likeness = intersection_over_union


def rasterise(triangles: Array, settings: Settings) -> Array:
    return solid_voxels(triangles, settings["resolution"])


def occupancy(raster: Array, side: int) -> Array:
    return raster.reshape([side, len(raster) // side] * 3).mean(axis=(1, 3, 5))
