"""What is measured of a shape, and how a fixed calibration weighs that into a code."""

from functools import cache
from typing import NamedTuple

import numpy as np

from shapecode.embedders import EIGENVALUES
from shapecode.embedders.backend import Backend
from shapecode.embedders.descriptors import histograms, shape_dna
from shapecode.embedders.normalised import normalise
from shapecode.embedders.rendering import WAYS_UP, render_all_round
from shapecode.embedders.transformers import dino
from shapecode.embedders.untrained import CALIBRATION, GEOMETRY_SIZE
from shapecode.embedders.upright import upright_features, upright_inputs
from shapecode.shape import MeshShape, PictureShape, Shape
from shapecode.support.types import Array

# Geometry's share of the code's squared length. Pictures of sparse points tell less, so it rises.
GEOMETRY_SHARE, GRAINY_SHARE, COARSE_GRAIN = 0.3, 0.55, 0.05


class Features(NamedTuple):
    """Each is None where it cannot be had."""

    appearance: Array | None  # (pictures, 384)
    histograms: Array | None = None
    axes: Array | None = None
    spectrum: Array | None = None
    upright_features: Array | None = None
    grain: float = 0


def features_of(shape: Shape, backend: Backend | None) -> Features:
    """With no `backend`, only those of its geometry."""
    if isinstance(shape, PictureShape) and backend:
        from shapecode.embedders.photos import drawn_like_shapes  # scikit-image is slow to load

        return Features(embed_pictures(drawn_like_shapes(shape, dino.SIDE, backend), backend))
    if not shape.has_surface:
        raise shape.refusal("pictures have no geometry, so --code geometric cannot read them")
    surface = normalise(shape)
    return Features(
        embed_pictures(render_all_round(surface, dino.SIDE), backend) if backend else None,
        histograms(surface),
        surface.axes,
        shape_dna(shape.mesh, EIGENVALUES) if isinstance(shape, MeshShape) else None,
        upright_features(surface) if backend else None,
        surface.grain,
    )


def embed_pictures(pictures: list[Array], backend: Backend) -> Array:
    """(pictures, 384): DINOv2's embedding of each."""
    return np.stack([dino.features(one, backend) for one in pictures])


def upright_of(features: Features) -> Array:
    """The rotation (3, 3) that most likely stands the shape up, or none if it has no pictures."""
    if features.appearance is None or features.upright_features is None:
        return np.eye(3)
    best = up_scores(features.appearance, features.upright_features).argmax()
    return WAYS_UP[2 * best] @ features.axes


def code_of(features: Features) -> Array:
    """Of length 1, but for pictures, whose geometry is left at 0."""
    geometry = np.zeros(GEOMETRY_SIZE)
    if features.histograms is not None:
        geometry = _weighed("histograms", features.histograms)
    if features.appearance is None:
        return geometry
    share = np.interp(features.grain, [0, COARSE_GRAIN], [GEOMETRY_SHARE, GRAINY_SHARE])
    images = _weighed("appearance", features.appearance.mean(axis=0))
    return np.r_[np.sqrt(1 - share) * images, np.sqrt(share) * geometry]


def up_scores(views: Array, standing: Array) -> Array:
    """(6,): logits."""
    return upright_inputs(views, standing) @ _calibration()["up"]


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
