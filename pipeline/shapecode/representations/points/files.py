"""A user's cloud: (N, 3) in its own coordinates."""

from functools import partial

import numpy as np

from shapecode.geometry.clutter import Found
from shapecode.geometry.clutter.clouds import cloud_object
from shapecode.geometry.frame import framed
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.splatting import splat
from shapecode.geometry.thinning import thinned
from shapecode.io.arrays import points_in
from shapecode.io.polygons import FormatError
from shapecode.io.writing import write_ply
from shapecode.representations import Writers
from shapecode.support.types import Array, Settings

SUFFIXES = ()  # a file with a cloud may hold a mesh instead, so it is read with those
FORM = "points (N, 3)"
SPLATTED_POINTS = 2048


def from_array(array: Array, settings: Settings | None) -> Array | None:
    return points_in(array)


def find_object(rows: Array, keep_clutter: bool) -> Found:
    found = cloud_object(rows, keep_clutter)
    if not len(found.shape):
        raise FormatError("it has no valid point")
    if not np.ptp(found.shape, axis=0).any():
        raise FormatError("all its points are in one place")
    return found


def fit(points: Array, rotation: Array, settings: Settings) -> Array:
    # Only a quarter turn takes a box to a box. After any other, the cloud must be framed anew.
    quarter = np.isin(rotation, (-1, 0, 1)).all()
    turned = _in_frame(points) @ rotation.T if quarter else framed(points, points, rotation)
    return thinned(turned, settings["count"]).astype(np.float32)


def surface(points: Array) -> Mesh:
    return splat(np.unique(thinned(_in_frame(points), SPLATTED_POINTS), axis=0))


def cloud(points: Array) -> Array:
    return points


def writers(raster: Array, mark: str) -> Writers:
    return {".points.ply": partial(write_ply, vertices=raster, comments=[mark])}


def _in_frame(points: Array) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    # A stored raster falls a little short of its frame's sides, and must stay as it is.
    if np.abs(points).max() <= 0.5 and (high - low).max() > 0.9 and np.abs(low + high).max() < 0.1:
        return points
    return framed(points, points)
