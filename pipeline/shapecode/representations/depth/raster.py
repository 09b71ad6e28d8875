"""Examples (views, count, 3) of the points that a camera sees, each framed by its own box."""

import zlib

import numpy as np

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.depth_views import seen_points
from shapecode.representations.points import files, raster
from shapecode.support.types import Array, Json

LIKE, COMPLETED_AS = "points", "voxels"
PIXELS, REACH = 96, 0.87  # the frame's cube lies within this
ELEVATIONS = 5, 50
MOST_NOISE = 0.01  # along the line of sight, as a share of the longest side


def rasterise(triangles: Array, settings: Json) -> Array:
    """From random directions above the horizon.

    The last holds the whole surface, as a thin shape's cloud may pass for a depth view.
    """
    rng, views = np.random.default_rng(zlib.crc32(triangles.tobytes())), []
    whole = raster.rasterise(triangles, settings)
    for _ in range(settings["views"] - 1):
        camera = camera_axes(rng.uniform(0, 360), rng.uniform(*ELEVATIONS))
        seen = seen_points(triangles, camera, REACH, PIXELS)
        seen += rng.normal(0, rng.uniform(0, MOST_NOISE), (len(seen), 1)) * camera[2]
        views.append(files.fit(seen, np.eye(3), settings) if len(seen) > 2 else whole)
    return np.stack([*views, whole]).astype(np.float16)


def as_vectors(rasters: Array) -> Array:
    """Of each raster's first view."""
    return raster.as_vectors(rasters[:, 0])
