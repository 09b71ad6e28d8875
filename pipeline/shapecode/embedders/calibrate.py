"""Fit calibration.npz, the ready code's centres and weights, on training splits alone.

python -m shapecode.embedders.calibrate --data DIR --calibration FILE
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from shapecode.datasets import list_shapes
from shapecode.embedders.backend import Backend
from shapecode.embedders.features import Features, features_of
from shapecode.embedders.rendering import WAYS_UP
from shapecode.embedders.transformers import dino
from shapecode.embedders.untrained import GEOMETRY_SIZE, IMAGE_SIZE
from shapecode.embedders.upright import upright_inputs
from shapecode.geometry.frame import AXES, upright_rotation
from shapecode.geometry.sampling import surface_points
from shapecode.representations.settings import default_rasters
from shapecode.representations.shapes import rasterise_shape
from shapecode.shape import Shape
from shapecode.shape.loading import load
from shapecode.support.bundle import bundled_yaml
from shapecode.support.command import run_as_command
from shapecode.support.progress import Progress
from shapecode.support.types import Array

FURNITURE_SHAPES = 200
# For each kind of feature: its size, the ridge, and the weight of changes of representation.
WHITENING = {"appearance": (IMAGE_SIZE, 1.0, 1.5), "histograms": (GEOMETRY_SIZE, 2.0, 2.0)}
IMAGE_WEIGHT, UP_RIDGE = 0.15, 0.01
# How often a set's shapes have its own axis up, z up, or any of the six.
UP_BELIEFS = {"y": (0.65, 0.17, 0.03), "z": (0.94, 0, 0.01)}
CLOUD_EVERY, RASTERS_EVERY, CLOUD_POINTS = 6, 12, 2048


class Example(NamedTuple):
    label: str
    up: str  # as its set says, which for the benchmark is only mostly right
    mesh: Features
    others: list[Features]  # of the same shape in other representations


def examples(data: Path) -> Iterator[Example]:
    """The features of the training shapes under `data`."""
    sets, rng, chosen = bundled_yaml("config/datasets.yaml"), np.random.default_rng(0), []
    for name, most in (("psb_retrieval", None), ("modelnet10", FURNITURE_SHAPES)):
        entries = [one for one in list_shapes(data, sets[name]) if one.split == "train"]
        chosen += [(entries[at], sets[name]) for at in rng.permutation(len(entries))[:most]]
    progress, backend = Progress("calibrate", len(chosen), "shapes"), Backend()
    for number, (entry, row) in enumerate(chosen):
        mesh = load(entry.path)
        others = [features_of(one, backend) for one in _others(mesh, row["up"], number, rng)]
        yield Example(
            f"{row['title']}: {entry.label}", row["up"], features_of(mesh, backend), others
        )
        progress.advance()


def _others(mesh: Shape, up: str, number: int, rng: np.random.Generator) -> Iterator[Shape]:
    if number % CLOUD_EVERY == 0:
        draws = rng.random(CLOUD_POINTS), rng.dirichlet(np.ones(3), CLOUD_POINTS)
        yield load(surface_points(mesh.surface.triangles, *draws)[0], keep_clutter=True)
    if number % RASTERS_EVERY == 1:
        for raster in rasterise_shape(mesh, upright_rotation(up), default_rasters()).values():
            yield load(raster, keep_clutter=True)


def fit_calibration(shapes: list[Example]) -> dict[str, Array]:
    """The arrays of calibration.npz: the upright score, and each feature's whitening."""
    arrays = {"up": _up_weights(shapes)}
    for name, settings in WHITENING.items():
        arrays[f"{name}_centre"], arrays[name] = _whitening(shapes, name, *settings)
    return {
        name: one.astype(np.float16 if one.ndim > 1 else np.float32) for name, one in arrays.items()
    }


def _whitening(
    shapes: list[Example], name: str, size: int, ridge: float, weight: float
) -> tuple[Array, Array]:
    """The mean, and (W + weight × R + ridge)^-½ followed by the leading principal axes.

    W is the covariance within classes, and R that between representations of one shape.
    """

    def vector(features: Features) -> Array:
        return np.atleast_2d(getattr(features, name)).mean(axis=0)

    values, labels = (
        np.stack([vector(one.mesh) for one in shapes]),
        np.array([one.label for one in shapes]),
    )
    within = values - [values[labels == label].mean(axis=0) for label in labels]
    changes = np.stack(
        [
            vector(other) - vector(one.mesh)
            for one in shapes
            for other in one.others
            if getattr(other, name) is not None
        ]
    )
    spreads, axes = np.linalg.eigh(
        within.T @ within / len(within) + weight * changes.T @ changes / len(changes)
    )
    weights = axes / np.sqrt(spreads / np.mean(within**2) + ridge)
    principal = np.linalg.svd((values - values.mean(axis=0)) @ weights, full_matrices=False)[2]
    return values.mean(axis=0), weights @ principal[:size].T


def _up_weights(shapes: list[Example]) -> Array:
    """A softmax over the six ways up, fitted to labels that are only probably right."""
    rows, beliefs = [], []
    for one in shapes:
        assert one.mesh.appearance is not None and one.mesh.upright_features is not None
        own, upward = np.array([AXES[one.up], AXES["z"]]) @ (WAYS_UP[::2, 1] @ one.mesh.axes).T
        if own.max() > 0.9:
            rows.append(upright_inputs(one.mesh.appearance, one.mesh.upright_features))
            beliefs.append(
                UP_BELIEFS[one.up] @ np.stack([own > 0.9, upward == upward.max(), np.ones(6)])
            )
    scales = 1 / np.std(rows, axis=(0, 1))
    images = slice(dino.WIDTH)
    scales[images] = IMAGE_WEIGHT / np.array(rows)[..., images].std()
    inputs = np.array(rows) * scales

    def loss(weights: Array) -> tuple[float, Array]:
        probabilities = softmax(inputs @ weights, axis=1)
        agreed = (probabilities * beliefs).sum(axis=1, keepdims=True)
        gradient = np.einsum(
            "nk,nkd->d", probabilities - probabilities * beliefs / agreed, inputs
        ) / len(inputs)
        return UP_RIDGE * weights @ weights / 2 - np.log(
            agreed
        ).mean(), UP_RIDGE * weights + gradient

    return minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B").x * scales


def run(data: Path, calibration: Path) -> None:
    """Fit on the data sets under `data`, and write `calibration`."""
    arrays: dict[str, Any] = fit_calibration(list(examples(data)))
    np.savez_compressed(calibration, **arrays)


if __name__ == "__main__":
    run_as_command(run)
