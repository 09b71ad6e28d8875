"""DRC and its baselines. They differ in how they find anchors, and share all that follows."""

from typing import NamedTuple

import numpy as np

from shapecode.geometry.geodesics import Graph
from shapecode.matching import drc, ravac
from shapecode.matching.analysis import Outline
from shapecode.matching.completion import assign, interpolate
from shapecode.matching.pair import Side, disagreement
from shapecode.support.types import Array, Settings

# Each is called with the settings of its own name. DRC without labels has a penalty of 1.
FINDERS = {"drc": drc.find_anchors, "drc_unlabelled": drc.find_anchors, "ravac": ravac.find_anchors}
# How much of the whole's area a part may have.
PART_SHARES = np.geomspace(0.2, 1, 10)
# A rim longer than this times √area is a cut. Eye sockets and scanning holes are well under it.
CUT_RIM = 0.35


class Match(NamedTuple):
    """All indices are vertices of the files. Anchors and sparse are rows of (source, target)."""

    anchors: Array
    sparse: Array
    dense: Array  # a target for every source vertex
    distortion: float  # of the sparse matches, as a share of the mean distance between them
    # Only Drape gives the rest.
    confidence: float | None = None
    vertex_confidence: Array | None = None
    offsets: Array | None = None  # from each target vertex to the exact place, in √area


class Sketch(NamedTuple):
    source: Side
    target: Side
    anchors: Array
    samples: Array
    distortion: float


def which_is_part(source: Outline, target: Outline) -> str:
    """The one side that has been cut open, or neither."""
    ours, theirs = (shape.surface.widest_opening > CUT_RIM for shape in (source, target))
    return "neither" if ours == theirs else "source" if ours else "target"


def match(source: Side, target: Side, method: str, settings: Settings, part: str) -> Match:
    """`part` names the side that is only part of the other: source, target or neither.

    A part's true scale is unknown, so the method runs at several and the least distorted wins.
    """
    sides = [(source, target)]
    if part == "source":
        sides = [(source._replace(scale=share**0.5), target) for share in PART_SHARES]
    elif part == "target":
        sides = [(source, target._replace(scale=share**0.5)) for share in PART_SHARES]
    sketches = [_sketch(*both, FINDERS[method](*both, settings[method])) for both in sides]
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
    return Match(matched[:count], matched[count:], dense, sketch.distortion)
