"""The ready code: a shape's features, centred and weighed by a fixed calibration."""

from functools import cache

import numpy as np

from shapecode.library.features import Features, features_of
from shapecode.library.options import Options
from shapecode.library.records import CALIBRATION, GEOMETRY_SIZE, SPECTRUM, record_type
from shapecode.library.upright import clues
from shapecode.library.views import TURNS
from shapecode.representations.given import Given
from shapecode.representations.reading import from_array
from shapecode.support.bundle import default_rasters
from shapecode.support.parallel import one_thread
from shapecode.support.types import Array

# Geometry's share of the code's squared length. Pictures of sparse points tell less, so it rises.
GEOMETRY_SHARE, GRAINY_SHARE, COARSE_GRAIN = 0.3, 0.55, 0.05


@one_thread()
def record(given: Given, via: str | None, options: Options) -> bytes:
    if via and via != given.kind:
        raster = given.rasterised(np.eye(3), {via: default_rasters()[via]})[via]
        given = from_array(raster, {}, keep_clutter=True)._replace(path=given.path)
    features, made = features_of(given, options), np.zeros(1, record_type(options.code))
    made["code"], made["upright"] = code_of(features), np.eye(3)
    made[SPECTRUM] = np.nan if features.spectrum is None else features.spectrum
    if features.appearance is not None and features.stances is not None:
        best = up_scores(features.appearance, features.stances).argmax()
        made["upright"] = TURNS[2 * best] @ features.axes
    return made.tobytes()


def code_of(features: Features) -> Array:
    """Of length 1, but for pictures, whose geometry is left at 0."""
    geometry = np.zeros(GEOMETRY_SIZE)
    if features.histograms is not None:
        geometry = _weighed("histograms", features.histograms)
    if features.appearance is None:
        return geometry
    share = np.interp(features.grain, [0, COARSE_GRAIN], [GEOMETRY_SHARE, GRAINY_SHARE])
    looks = _weighed("appearance", features.appearance.mean(axis=0))
    return np.r_[np.sqrt(1 - share) * looks, np.sqrt(share) * geometry]


def up_scores(views: Array, stances: Array) -> Array:
    """(6,): logits."""
    return clues(views, stances) @ _calibration()["up"]


def appearance_axes(count: int) -> Array:
    """(384, count): the directions in which shapes' pictures differ most."""
    return _calibration()["appearance"][:, :count]


def _weighed(name: str, values: Array) -> Array:
    weighed = (values - _calibration()[f"{name}_centre"]) @ _calibration()[name]
    return weighed / np.linalg.norm(weighed)


@cache
def _calibration() -> dict[str, Array]:
    with np.load(CALIBRATION) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
