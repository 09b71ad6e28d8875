"""Call a matcher, check its map, and fill in what it left out."""

from dataclasses import replace

import numpy as np

from shapecode.geometry.geodesics import Graph
from shapecode.matching.anchored import disagreement
from shapecode.matching.result import Match
from shapecode.matching.shape import AnalysedShape, likely_parts
from shapecode.support.errors import ShapecodeError
from shapecode.support.plugins import load
from shapecode.support.settings import Section
from shapecode.support.types import Array, Json

CLOSE_FIT = 0.03  # two open surfaces that fit so well have the same rim


def run_matcher(
    module: str, source: AnalysedShape, target: AnalysedShape, part: str, settings: Section | Json
) -> Match:
    """`part` names the side that is only part of the other: source, target, neither or auto.

    Where auto leaves several readings, a matcher that tells its misfit tries each.
    """
    first, *others = likely_parts(source.outline, target.outline) if part == "auto" else [part]
    found = _run_reading(module, source, target, first, settings)
    if found.misfit is None or found.misfit < CLOSE_FIT or found.mirrored:
        return found
    readings = [found, *(_run_reading(module, source, target, one, settings) for one in others)]
    return min(readings, key=lambda one: one.misfit or 0)


def _run_reading(
    module: str, source: AnalysedShape, target: AnalysedShape, part: str, settings: Section | Json
) -> Match:
    source, target = (
        replace(source, is_part=part == "source"),
        replace(target, is_part=part == "target"),
    )
    match = getattr(load("shapecode.matching.methods", module), "match", None)
    if match is None:
        raise ShapecodeError(f"{module} has no function match(source, target, settings)")
    found = match(source, target, settings)
    found = found if isinstance(found, Match) else Match(found)
    dense, count = np.asarray(found.dense), len(target.vertices)
    fits = dense.shape == (len(source.vertices),) and dense.dtype.kind in "iu"
    if not (fits and 0 <= dense.min() <= dense.max() < count):
        raise ShapecodeError(
            f"{module} must give a whole number from 0 to {count - 1:,} for each of the source's "
            f"{len(source.vertices):,} vertices"
        )
    outline = source.outline
    features, samples = outline.features_in_file, outline.surface.to_file[outline.samples.vertices]
    anchors = found.anchors if len(found.anchors) else np.c_[features, dense[features]]
    sparse = found.sparse if len(found.sparse) else np.c_[samples, dense[samples]]
    distortion = found.distortion
    if np.isnan(distortion):
        distortion = _distortion(source, target, sparse)
    return found._replace(
        dense=dense, sparse=sparse, anchors=anchors, distortion=distortion, part=part
    )


def _distortion(source: AnalysedShape, target: AnalysedShape, sparse: Array) -> float:
    """mean |g(s, s') - g(t, t')| / mean g(s, s'). A part's distances are scaled to the whole's."""
    here, there = (
        _among(shape, rows) for shape, rows in zip((source, target), sparse.T, strict=True)
    )
    if source.is_part or target.is_part:
        here = here * (there.mean() / here.mean() or 1)
    return disagreement(here, there, np.indices((len(sparse), 2))[0]) / float(here.mean())


def _among(shape: AnalysedShape, vertices: Array) -> Array:
    surface = shape.outline.surface
    rows = surface.from_file[vertices]
    return Graph.with_shortcuts(surface.vertices, surface.faces).distances(rows)[:, rows]
