"""Samples of the surface, as rows of xyz."""

from functools import cache

import numpy as np

from shapecode.geometry.neighbours import chamfer
from shapecode.geometry.sampling import draws, surface_points
from shapecode.support.types import Array, Json

MEASURE = "Chamfer ↓"
likeness = chamfer
SAMPLED = True
PART_DECODER = "cloud"
VECTOR_SIDE = 16


def rasterise(triangles: Array, settings: Json) -> Array:
    """Points (count, 3) spread by area over triangles (F, 3, 3)."""
    return surface_points(triangles, *_draws(settings["count"]))[0].astype(np.float32)


@cache
def _draws(count: int) -> tuple[Array, Array]:
    """One seed for all, so a mesh gives the same points whatever its name or shard."""
    return draws(count, np.random.default_rng(0))


def occupancy(raster: Array, side: int) -> Array:
    """How full each of side³ cells is, from 0 to 1."""
    cells = ((raster + 0.5) * side).astype(int).clip(0, side - 1) @ [side**2, side, 1]
    counts = np.bincount(cells, minlength=side**3) * side**2 / len(raster)
    return np.sqrt(counts.clip(0, 1)).reshape(side, side, side)


def locate(points: Array, settings: Json) -> Array:
    """The points (..., 3) themselves, as a cloud holds places exactly."""
    return points


def as_vectors(rasters: Array) -> Array:
    """A cloud's rows are in no order, so its occupancy stands for it."""
    return np.stack([occupancy(cloud, VECTOR_SIDE).ravel() for cloud in rasters], dtype=np.float32)
