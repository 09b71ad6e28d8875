"""A user's views: a grey picture of any size from each of the model's cameras."""

from functools import partial
from pathlib import Path

import numpy as np

from shapecode.geometry.cameras import cameras_at
from shapecode.io.pictures import BACKGROUND_TOLERANCE, read_picture, write_picture
from shapecode.io.polygons import FormatError
from shapecode.representations import Writers
from shapecode.representations.views.framing import framed_views
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Settings

SUFFIXES = ()
FORM = "views (V, S, S)"


def from_pictures(paths: list[Path], settings: Settings | None) -> list[Array]:
    if settings and len(paths) != _count(settings):
        cause = f"{len(paths)} images, but the model takes a shape as {_count(settings)} views"
        raise BadFileError(paths[0].parent, cause)
    return list(map(read_picture, paths))


def from_array(array: Array, settings: Settings | None) -> Array | None:
    """The model's number of views tells a stack from a voxel grid. With no model, shades do."""
    array = array.squeeze() if array.ndim > 3 else array
    if array.ndim != 3 or array.dtype == bool or not len(array) < array.shape[1] == array.shape[2]:
        return None
    if settings and len(array) != _count(settings):
        return None
    if not settings and (4 * len(array) > array.shape[1] or len(np.unique(array)) <= 2):
        return None
    if not 0 <= array.min() <= array.max() <= 255:
        raise FormatError("views must lie between 0 and 1, or 0 and 255")
    return np.rint(array * (255 if array.max() <= 1 else 1)).astype(np.uint8)


def fit(views: list[Array], rotation: Array, settings: Settings) -> Array:
    cameras, _ = cameras_at(tuple(settings["azimuths"]), settings["elevation"])
    return framed_views(list(map(_on_black, views)), cameras, settings["size"])


def _on_black(view: Array) -> Array:
    # The whole rim, as the shape may fill a tightly cropped picture's corners.
    rim = np.concatenate([view[0], view[-1], view[:, 0], view[:, -1]])
    corners = view[[0, 0, -1, -1], [0, -1, 0, -1]].astype(int)
    shares = [(np.abs(rim - corner) <= BACKGROUND_TOLERANCE).mean() for corner in corners]
    background = corners[np.argmax(shares)] if corners.all() else 0
    return (
        view * (np.abs(view.astype(np.int16) - background) > BACKGROUND_TOLERANCE)
        if background
        else view
    )


def writers(raster: Array, mark: str) -> Writers:
    return {
        f".views/{number}.png": partial(write_picture, picture=view, comment=mark)
        for number, view in enumerate(raster)
    }


def _count(settings: Settings) -> int:
    return len(settings["azimuths"])
