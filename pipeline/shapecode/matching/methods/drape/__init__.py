"""Drape, our own method: deform one shape onto the other from many starts, and keep the best fit.

The shape that is deformed is `moving`, and the one that stays is `fixed`. Lengths are in √area.
"""

from typing import cast

import numpy as np

from shapecode.matching.anchored import disagreement
from shapecode.matching.methods.drape.handedness import are_mirror_images
from shapecode.matching.methods.drape.proxy import Proxy
from shapecode.matching.methods.drape.refinement import vertex_map
from shapecode.matching.methods.drape.selection import (
    MAX_GAP,
    hinted_trial,
    local_confidence,
    map_confidence,
    misfit,
    part_trials,
    select_best,
    whole_trials,
)
from shapecode.matching.result import Match
from shapecode.matching.settings import DrapeSettings
from shapecode.matching.shape import AnalysedShape, part_of
from shapecode.support.types import Array

MAX_PINS = 64  # further landmarks are obeyed at their own vertices only


def match(source: AnalysedShape, target: AnalysedShape, settings: DrapeSettings) -> Match:
    """Drape as a matcher. It obeys the shapes' landmarks."""
    landmarks = np.c_[source.landmarks, target.landmarks]
    ours, theirs = source.once(proxy_of), target.once(proxy_of)
    return drape(
        ours, theirs, settings, part_of(source, target), landmarks, target.vertices, source.hint
    )


def proxy_of(shape: AnalysedShape) -> Proxy:
    """The shape's cells and nodes, for `AnalysedShape.once`."""
    return Proxy.of(shape.outline)


def drape(
    source: Proxy,
    target: Proxy,
    settings: DrapeSettings,
    part: str,
    landmarks: Array | None = None,
    in_file: Array | None = None,
    hint: Array | None = None,
) -> Match:
    """`part` is source, target or neither. `landmarks` are rows of (source, target) vertices.

    `in_file` holds the target's vertices as its file has them. `hint` is a map between the two
    surfaces' vertices, which is tried as one more start and gets no favour.
    """
    ours, theirs = source.surface, target.surface
    marks = np.empty((0, 2), int) if landmarks is None else landmarks
    known = np.c_[ours.from_file[marks[:, 0]], theirs.from_file[marks[:, 1]]]
    pins = np.c_[source.cell_of[known[:, 0]], target.cell_of[known[:, 1]]]
    pins = pins[np.argsort(pins[:, 0])[:MAX_PINS]]  # low-numbered cells are spread evenly
    # Fused limbs shorten a shape's distances, so the longer one is likelier to be clean.
    longer = "source" if source.distances.mean() >= target.distances.mean() else "target"
    first, second = source, target
    is_hinted = hint is not None and part == "neither"
    hinted = [hinted_trial(source, target, pins, cast(Array, hint))] if is_hinted else []
    if (longer if part == "neither" else part) == "target":
        first, second, pins = target, source, pins[:, ::-1]
    trials = (whole_trials if part == "neither" else part_trials)(first, second, pins, settings)
    outcome = select_best(trials + hinted, first, second, settings.finalists)
    pair = outcome.trial.pair
    from_moving = outcome.trial.bends(source)
    targets, offsets = vertex_map(pair, outcome.fit, from_moving)
    targets[known[:, 0]], offsets[known[:, 0]] = known[:, 1], 0
    cells = source.cell_of, target.cell_of[targets]
    confidence, agreed = map_confidence(outcome, first, second)
    mirrored = part == "neither" and are_mirror_images(source, target, outcome.fit)
    gaps = np.linalg.norm(offsets, axis=1)
    local = agreed[cells[first is not source]] * local_confidence(
        outcome, cells[not from_moving], gaps
    )
    # A source vertex that a partial target lacks still needs a line in the map.
    found = gaps < MAX_GAP
    offsets[~found] = 0
    if in_file is not None:  # a skin over many shells has vertices of its own
        offsets += theirs.vertices[targets] - theirs.from_coordinates(
            in_file[theirs.to_file[targets]]
        )
    features, samples = source.shape.features.vertices, source.shape.samples.vertices
    if part == "target" and found[samples].sum() > 1:
        samples = samples[found[samples]]
    anchors, sparse = (
        np.c_[ours.to_file[vertices], theirs.to_file[targets[vertices]]]
        for vertices in (features, samples)
    )
    scale = pair.share ** (0.5 if from_moving else -0.5)
    distortion = _distortion(source, target, cells[0][samples], cells[1][samples], scale)
    dense, kept = theirs.to_file[targets[ours.from_file]], ours.from_file
    dense[marks[:, 0]] = marks[:, 1]
    matched = Match(dense, sparse, anchors, distortion, confidence, local[kept], offsets[kept])
    matched = matched._replace(misfit=misfit(outcome))
    return matched._replace(mirrored=True, confidence=0.0) if mirrored else matched


def _distortion(source: Proxy, target: Proxy, ours: Array, theirs: Array, scale: float) -> float:
    here = scale * source.cells.paths.distances(ours)[:, ours]
    there = target.cells.paths.distances(theirs)[:, theirs]
    return disagreement(here, there, np.indices((len(ours), 2))[0]) / float(here.mean())
