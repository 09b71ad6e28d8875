"""One template laid on one target, in the files' own numbering and coordinates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.mesh import Mesh
from shapecode.matching.methods import DEFAULT, matcher
from shapecode.matching.methods.drape.arap import turned
from shapecode.matching.registration.laying import lay
from shapecode.matching.result import DOUBTFUL
from shapecode.matching.running import run_matcher
from shapecode.matching.settings import DrapeSettings
from shapecode.matching.shape import AnalysedShape, which_is_part
from shapecode.support.types import Array


class Registration(NamedTuple):
    vertices: Array  # (V, 3): the template's, on the target and in its coordinates
    forward: Array  # (V,): the target vertex that is nearest to each
    backward: Array  # for each target vertex, the nearest of the template's
    vertex_confidence: Array  # (V,); 0 where the target has no surface under the vertex
    confidence: float
    spoilt: float  # the share of the template's triangles that are collapsed or flipped
    covered: float  # the share of the target that the template covers
    stretch: float  # the mean |ln| of each edge's change in length, at equal areas
    via: int = -1  # the position of the target by way of which this one was repaired

    @property
    def failed(self) -> bool:
        return self.confidence < DOUBTFUL


def register_pair(
    template: AnalysedShape, target: AnalysedShape, part: str, settings: DrapeSettings
) -> Registration:
    ours, theirs = template.outline.surface, target.outline.surface
    part = which_is_part(template.outline, target.outline) if part == "auto" else part
    found = run_matcher(matcher(DEFAULT).module, bare(template), bare(target), part, settings)
    sure = np.asarray(found.vertex_confidence)
    # Drape gives no offset to a vertex that a partial target lacks.
    present = np.linalg.norm(np.asarray(found.offsets), axis=1) > 0
    if part != "target" or not present.any():
        present[:] = True
    laid = lay(
        ours, theirs, theirs.vertices[found.dense] + found.offsets, present, part == "neither"
    )
    # A vertex off the main surface, as on an eye or a button, keeps its place beside it.
    at = ours.from_file
    aside = ours.from_coordinates(template.vertices) - ours.vertices[at]
    vertices = theirs.centre + theirs.size * (laid.points[at] + turned(laid.rotations[at], aside))
    forward, backward = (
        _nearest(points, mesh, others)
        for points, mesh, others in (
            (vertices, target.mesh, target.vertices),
            (target.vertices, template.mesh, vertices),
        )
    )
    quality = found.confidence or 0, laid.spoilt, laid.covered, laid.stretch
    return Registration(vertices, forward, backward, (sure * laid.on_target)[at], *quality)


def bare(shape: AnalysedShape) -> AnalysedShape:
    return shape.once(_bare)


def _bare(shape: AnalysedShape) -> AnalysedShape:
    """As if its file held just its main surface, centred and of unit area."""
    surface = shape.outline.surface
    same, faces = np.arange(len(surface.vertices)), surface.faces
    itself = replace(surface, to_file=same, from_file=same, centre=np.zeros(3), size=1)
    outline = replace(shape.outline, surface=itself)
    return AnalysedShape(Mesh(surface.vertices, faces, np.arange(len(faces))), outline)


def _nearest(points: Array, mesh: Mesh, vertices: Array) -> Array:
    used = np.unique(mesh.faces)
    return used[KDTree(vertices[used]).query(points)[1]]
