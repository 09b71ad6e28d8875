"""A user's views: a grey picture of any size from each of the model's cameras."""

from functools import partial

import numpy as np

from shapecode.geometry.cameras import cameras_at
from shapecode.io.pictures import BACKGROUND_TOLERANCE, write_picture
from shapecode.representations import Writers
from shapecode.representations.views.framing import framed_views
from shapecode.support.types import Array, Json


def fit(views: list[Array], rotation: Array, settings: Json) -> Array:
    """Pictures of any size as views (V, S, S), framed as the model's own are."""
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
    """Writes each of the views (V, S, S) as a PNG."""
    return {
        f".views/{number}.png": partial(write_picture, picture=view, comment=mark)
        for number, view in enumerate(raster)
    }
