"""What DRC and RAVAC share: all that follows once a method has found its anchors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from shapecode.geometry.geodesics import Graph
from shapecode.matching.completion import assign, interpolate
from shapecode.matching.pair import Side, disagreement
from shapecode.matching.result import Match
from shapecode.matching.shape import AnalysedShape
from shapecode.support.settings import Section
from shapecode.support.types import Array

Finder = Callable[[Side, Side, Any], Array]  # with its settings; gives rows of two features
# How much of the whole's area a part may have.
PART_SHARES = np.geomspace(0.2, 1, 10)


class Sketch(NamedTuple):
    source: Side
    target: Side
    anchors: Array
    samples: Array
    distortion: float


def match_by_anchors(
    find: Finder, source: AnalysedShape, target: AnalysedShape, settings: Section
) -> Match:
    """A part's scale is unknown, so the method runs at several and the least distorted wins."""
    sketches = []
    for share in PART_SHARES if source.is_part or target.is_part else [1.0]:
        ours, theirs = (
            Side(one.outline, one.labels, share**0.5 if one.is_part else 1.0)
            for one in (source, target)
        )
        sketches.append(_sketch(ours, theirs, find(ours, theirs, settings)))
    return _finish(min(sketches, key=lambda sketch: sketch.distortion))


def _sketch(source: Side, target: Side, anchors: Array) -> Sketch:
    ours, theirs = source.features_to_samples, target.features_to_samples
    samples = assign(ours[anchors[:, 0]], theirs[anchors[:, 1]])
    among = source.among_samples
    typical = among[samples[:, 0]][:, samples[:, 0]].mean()
    distortion = disagreement(among, target.among_samples, samples) / typical
    return Sketch(source, target, anchors, samples, float(distortion))


def _finish(sketch: Sketch) -> Match:
    vertices, distances = [], []
    for column, side in enumerate((sketch.source, sketch.target)):
        anchors = side.shape.features.pick(sketch.anchors[:, column])
        samples = side.samples.pick(sketch.samples[:, column])
        vertices.append(side.shape.surface.to_file[np.append(anchors.vertices, samples.vertices)])
        distances.append(
            side.scale * np.vstack([anchors.distances, samples.distances], dtype=np.float32)
        )
    ours, theirs = sketch.source.shape.surface, sketch.target.shape.surface
    graph = Graph.of_edges(theirs.vertices, theirs.faces)
    mapped = interpolate(distances[0], distances[1], graph)
    matched, count = np.column_stack(vertices), len(sketch.anchors)
    dense = theirs.to_file[mapped[ours.from_file]]
    return Match(dense, matched[count:], matched[:count], sketch.distortion)
