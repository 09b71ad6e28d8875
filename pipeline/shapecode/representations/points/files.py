"""A user's cloud: (N, 3) in its own coordinates."""

from functools import partial

import numpy as np

from shapecode.geometry.downsampling import thinned
from shapecode.geometry.frame import cloud_in_frame, framed
from shapecode.io.writing import write_ply
from shapecode.representations import Writers
from shapecode.support.types import Array, Json


def fit(points: Array, rotation: Array, settings: Json) -> Array:
    """The cloud (N, 3), turned, put in the frame and thinned to the model's count."""
    # Only a quarter turn takes a box to a box. After any other, the cloud must be framed anew.
    quarter = np.isin(rotation, (-1, 0, 1)).all()
    turned = cloud_in_frame(points) @ rotation.T if quarter else framed(points, points, rotation)
    return thinned(turned, settings["count"]).astype(np.float32)


def writers(raster: Array, mark: str) -> Writers:
    """Writes the points (N, 3) as a PLY."""
    return {".points.ply": partial(write_ply, vertices=raster, comments=[mark])}
