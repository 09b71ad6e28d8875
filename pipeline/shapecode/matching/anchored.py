"""What DRC and RAVAC share: from anchors to matched samples (DRC's step 4), and to every vertex."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from shapecode.geometry.geodesics import Graph
from shapecode.matching.analysis import GeodesicSamples, Points
from shapecode.matching.result import Match
from shapecode.matching.shape import AnalysedShape
from shapecode.support.settings import Section
from shapecode.support.types import Array

# How much of the whole's area a part may have.
PART_SHARES = np.geomspace(0.2, 1, 10)
CANDIDATES = 1000
BLOCK = 4096
REACH = 0.3
EVERY = slice(None)


class Side(NamedTuple):
    """A shape whose distances are all multiplied by `scale`, which is at most 1."""

    shape: GeodesicSamples
    labels: Array | None  # of its feature points
    scale: float = 1.0

    @property
    def samples(self) -> Points:
        """As many as keep the spacing that a whole shape's samples have."""
        gaps = self.shape.gaps
        return self.shape.samples.pick(slice((self.scale * gaps >= gaps[-1]).sum()))

    @property
    def among_features(self) -> Array:
        return self.scale * self.shape.features.to(self.shape.features)

    @property
    def features_to_samples(self) -> Array:
        return self.scale * self.shape.features.to(self.samples)

    @property
    def among_samples(self) -> Array:
        return self.scale * self.samples.to(self.samples)


def disagreement(source: Array, target: Array, matches: Array) -> float:
    """The mean of |g(s, s') - g(t, t')| over every two rows (s, t) of `matches`."""
    s, t = matches.T
    total = np.abs(source[s][:, s] - target[t][:, t]).sum()
    return float(total / max(len(s) * (len(s) - 1), 1))


Finder = Callable[[Side, Side, Any], Array]  # with its settings; gives rows of two features


class Sketch(NamedTuple):
    source: Side
    target: Side
    anchors: Array
    samples: Array
    distortion: float


def match_by_anchors(
    find: Finder,
    source: AnalysedShape,
    target: AnalysedShape,
    settings: Section,
    only: Array | slice = EVERY,
) -> Match:
    """A part's scale is unknown, so the method runs at several and the least distorted wins.

    The dense map is of the source's vertices `only`.
    """
    sketches = []
    for share in PART_SHARES if source.is_part or target.is_part else [1.0]:
        ours, theirs = (
            Side(one.outline, one.labels, share**0.5 if one.is_part else 1.0)
            for one in (source, target)
        )
        sketches.append(sketch_from(ours, theirs, find(ours, theirs, settings)))
    return _finish(min(sketches, key=lambda sketch: sketch.distortion), only)


def sketch_from(source: Side, target: Side, anchors: Array) -> Sketch:
    """The samples as these anchors (rows of two features) match them, and that map's distortion."""
    ours, theirs = source.features_to_samples, target.features_to_samples
    samples = assign(ours[anchors[:, 0]], theirs[anchors[:, 1]])
    among = source.among_samples
    typical = among[samples[:, 0]][:, samples[:, 0]].mean()
    distortion = disagreement(among, target.among_samples, samples) / typical
    return Sketch(source, target, anchors, samples, float(distortion))


def _finish(sketch: Sketch, only: Array | slice) -> Match:
    vertices, distances = [], []
    for column, side in enumerate((sketch.source, sketch.target)):
        anchors = side.shape.features.pick(sketch.anchors[:, column])
        samples = side.samples.pick(sketch.samples[:, column])
        vertices.append(side.shape.surface.to_file[np.append(anchors.vertices, samples.vertices)])
        distances.append(
            side.scale * np.vstack([anchors.distances, samples.distances], dtype=np.float32)
        )
    ours, theirs = sketch.source.shape.surface, sketch.target.shape.surface
    wanted, places = np.unique(ours.from_file[only], return_inverse=True)
    mapped = interpolate(distances[0][:, wanted], distances[1], theirs.edges)
    matched, count = np.column_stack(vertices), len(sketch.anchors)
    dense = theirs.to_file[mapped[places]]
    return Match(dense, matched[count:], matched[:count], sketch.distortion)


def assign(source: Array, target: Array) -> Array:
    """Match samples one to one by their distances (anchors, samples) to matched anchors."""
    return np.column_stack(linear_sum_assignment(cdist(source.T, target.T, "cityblock")))


def interpolate(source: Array, target: Array, graph: Graph) -> Array:
    """For each source vertex, the target vertex at the most similar distances from the matches.

    `source` (matches, V) and `target` (matches, V') hold those distances, and `graph` is the
    target's. The cost is Σ w (g - g')², with w = 1 / (g + REACH)², so near matches count most.
    """
    ours, theirs = (np.ascontiguousarray(rows.T, np.float32) for rows in (source, target))
    candidates = graph.spread([int(target[0].argmin())], CANDIDATES)
    powers = np.hstack([theirs[candidates] ** 2, -2 * theirs[candidates]]).T
    mapped = np.empty(len(ours), np.int64)
    for start in range(0, len(ours), BLOCK):
        block = ours[start : start + BLOCK]
        weights = 1 / (block + REACH) ** 2
        guess = candidates[(np.hstack([weights, weights * block]) @ powers).argmin(axis=1)]
        mapped[start : start + BLOCK] = _descend(
            graph.starts, graph.neighbours, block, weights, theirs, guess
        )
    return mapped


@numba.njit(cache=True, fastmath={"reassoc"})
def _descend(
    starts: Array, neighbours: Array, ours: Array, weights: Array, theirs: Array, at: Array
) -> Array:
    """Walk each guess along the target's edges for as long as its cost falls."""
    for row in range(len(ours)):
        least, here = np.float32(np.inf), -1
        while at[row] != here:
            here = at[row]
            for edge in range(starts[here] - 1, starts[here + 1]):
                vertex = here if edge < starts[here] else neighbours[edge]
                cost = np.float32(0)
                for match in range(ours.shape[1]):
                    cost += weights[row, match] * (ours[row, match] - theirs[vertex, match]) ** 2
                if cost < least:
                    least, at[row] = cost, vertex
    return at
