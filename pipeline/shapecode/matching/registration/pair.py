"""A template laid on one target, as a task whose results are cached."""

import hashlib
import io
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.arap import rotate
from shapecode.geometry.mesh import MIRROR, Mesh, used_vertices
from shapecode.geometry.surface import finest
from shapecode.matching.methods import DEFAULT, matcher
from shapecode.matching.methods.drape import proxy_of
from shapecode.matching.registration.fitting import fit_template
from shapecode.matching.result import DOUBTFUL
from shapecode.matching.running import run_matcher
from shapecode.matching.settings import AnalysisSettings, DrapeSettings
from shapecode.matching.shape import AnalysedShape, analyse_shape
from shapecode.shape import Shape
from shapecode.shape.tasks import Task
from shapecode.support.types import Array

COARSE_VERTICES = 10_000  # a finer mesh is matched and fitted on so many, and then follows them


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
    mirrored: bool = False  # whether the target is the template's mirror image
    part: str = "neither"  # "source" if the template is a part of the target, or "target"
    cycle_gap: float = np.nan  # from the fit by way of another shape, over √area
    outlier: float = np.nan  # its distance from the mean shape, over the specimens' median

    @property
    def failed(self) -> bool:
        return self.confidence < DOUBTFUL

    @property
    def same_handed(self) -> Array:
        """`vertices`, reflected if the target is mirrored."""
        return self.vertices * MIRROR if self.mirrored else self.vertices


def register_pair(
    template: AnalysedShape,
    target: AnalysedShape,
    part: str,
    settings: DrapeSettings,
    hint: Array | None = None,
) -> Registration:
    """Match the template to the target, and fit its triangles along that match.

    `hint` holds places on the target for the vertices of the template's surface, for one more
    start.
    """
    ours, theirs, module = template.outline.surface, target.outline.surface, matcher(DEFAULT).module
    nearest = (
        None if hint is None else KDTree(theirs.vertices).query(theirs.from_coordinates(hint))[1]
    )
    source = replace(bare(template), hint=nearest)
    found = run_matcher(module, source, bare(target), part, settings)
    if mirrored := found.mirrored:
        theirs = theirs.mirrored()
        reflected = AnalysedShape(target.mesh, replace(target.outline, surface=theirs))
        found = run_matcher(module, source, bare(reflected), "neither", settings)
    # Drape gives no offset to a vertex that a partial target lacks.
    present = np.linalg.norm(np.asarray(found.offsets), axis=1) > 0
    if found.part != "target" or not present.any():
        present[:] = True
    places = theirs.vertices[found.dense] + found.offsets
    laid = fit_template(ours, theirs, places, present, found.part == "neither")
    # A vertex off the main surface, as on an eye or a button, keeps its place beside it.
    at = (fine := finest(ours)).from_file
    aside = fine.from_coordinates(template.vertices) - fine.vertices[at]
    vertices = theirs.centre + theirs.size * (laid.points[at] + rotate(laid.rotations[at], aside))
    vertices = vertices * MIRROR if mirrored else vertices
    maps = (
        _nearest(vertices, target.mesh, target.vertices),
        _nearest(target.vertices, template.mesh, vertices),
    )
    sure = np.asarray(found.vertex_confidence)[ours.from_file] * laid.on_target[at]
    quality = found.confidence or 0, laid.spoilt, laid.covered, laid.stretch
    return Registration(vertices, *maps, sure, *quality, mirrored=mirrored, part=found.part)


def bare(shape: AnalysedShape) -> AnalysedShape:
    """The shape as if its file held only its main surface; worked out once."""
    return shape.once(_bare)


def _bare(shape: AnalysedShape) -> AnalysedShape:
    """As if its file held just its main surface, centred and of unit area."""
    surface = shape.outline.surface
    same, faces = np.arange(len(surface.vertices)), surface.faces
    itself = replace(surface, to_file=same, from_file=same, centre=np.zeros(3), size=1)
    outline = replace(shape.outline, surface=itself)
    return AnalysedShape(Mesh(surface.vertices, faces, np.arange(len(faces))), outline)


def _nearest(points: Array, mesh: Mesh, vertices: Array) -> Array:
    used = used_vertices(mesh.faces, len(vertices))[0]
    return used[KDTree(vertices[used], balanced_tree=False).query(points)[1]]


@dataclass(frozen=True)
class RegisterTask(Task):
    template: AnalysedShape
    part: str
    analysis: AnalysisSettings
    settings: DrapeSettings
    notes_clutter: bool = True  # a second round need not say it again
    verb, jobs_per_worker, caches_memory = "register", 2, True

    def run(self, shapes: list[Shape], hint: bytes | None = None) -> bytes:
        target = analyse_shape(shapes[0], self.analysis, COARSE_VERTICES)
        places = None if hint is None else np.frombuffer(hint).reshape(-1, 3)
        found = register_pair(self.template, target, self.part, self.settings, places)
        np.savez(content := io.BytesIO(), **found._asdict())
        return content.getvalue()

    def prepared(self, jobs: int) -> Self:
        bare(self.template).once(proxy_of)  # here, so that no process does it again
        return self

    @property
    def depends_on(self) -> object:
        template = self.template.vertices.tobytes() + self.template.faces.tobytes()
        return [
            hashlib.sha256(template).hexdigest(),
            self.part,
            repr(self.analysis),
            repr(self.settings),
        ]

    @property
    def loaded_by_name(self) -> list[str]:
        return [f"shapecode.matching.methods.{DEFAULT}"]


def unpacked(content: bytes) -> Registration:
    """A result of `RegisterTask`."""
    with np.load(io.BytesIO(content)) as arrays:
        stored = (arrays[name] for name in Registration._fields)
        return Registration._make(one if one.ndim else one.item() for one in stored)
