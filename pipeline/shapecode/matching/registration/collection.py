"""A template fitted to each of many targets, and their shape space by Procrustes analysis."""

import hashlib
import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.arap import kabsch_rotations, rotate
from shapecode.geometry.mesh import Mesh
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.methods import DEFAULT, matcher
from shapecode.matching.methods.drape import proxy_of
from shapecode.matching.registration.fitting import fit_template
from shapecode.matching.result import DOUBTFUL
from shapecode.matching.running import run_matcher
from shapecode.matching.settings import AnalysisSettings, DrapeSettings
from shapecode.matching.shape import AnalysedShape, analyse_shape, which_is_part
from shapecode.shape import Shape
from shapecode.shape.loading import load
from shapecode.shape.sources import Source
from shapecode.shape.tasks import Job, Task, cached_map
from shapecode.support.files import Refuse
from shapecode.support.types import Array

MOST_ROUNDS, SETTLED = 100, 1e-12
HELPERS = 3  # the most specimens by way of which a failed one is tried again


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
    """Match the template to the target, and fit its triangles along that match."""
    ours, theirs = template.outline.surface, target.outline.surface
    part = which_is_part(template.outline, target.outline) if part == "auto" else part
    found = run_matcher(matcher(DEFAULT).module, bare(template), bare(target), part, settings)
    sure = np.asarray(found.vertex_confidence)
    # Drape gives no offset to a vertex that a partial target lacks.
    present = np.linalg.norm(np.asarray(found.offsets), axis=1) > 0
    if part != "target" or not present.any():
        present[:] = True
    laid = fit_template(
        ours, theirs, theirs.vertices[found.dense] + found.offsets, present, part == "neither"
    )
    # A vertex off the main surface, as on an eye or a button, keeps its place beside it.
    at = ours.from_file
    aside = ours.from_coordinates(template.vertices) - ours.vertices[at]
    vertices = theirs.centre + theirs.size * (laid.points[at] + rotate(laid.rotations[at], aside))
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
    used = np.unique(mesh.faces)
    return used[KDTree(vertices[used]).query(points)[1]]


class ShapeSpace(NamedTuple):
    """For S specimens of V vertices, with K components."""

    aligned: Array  # (S, V, 3): centred, of centroid size 1, and turned to fit the mean
    sizes: Array  # (S,): centroid sizes, in each file's units
    mean: Array  # (V, 3)
    components: Array  # (K, V, 3), each of length 1
    variances: Array  # (K,)
    scores: Array  # (S, K)


def shape_space(specimens: Array, trusted: Array, upright: Array) -> ShapeSpace:
    """Only `trusted` specimens make the mean and components. The mean stands as `upright` does."""
    centred = specimens - specimens.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(centred, axis=(1, 2))
    aligned, upright = centred / sizes[:, None, None], upright - upright.mean(axis=0)
    mean = upright
    for _ in range(MOST_ROUNDS):
        aligned = aligned @ kabsch_rotations(aligned.mT @ mean)
        before, mean = mean, aligned[trusted].mean(axis=0)
        if np.square(mean - before).sum() < SETTLED:
            break
    turn = kabsch_rotations((mean.T @ upright)[None])[0]
    aligned, mean = aligned @ turn, mean @ turn
    residuals, count = (aligned - mean).reshape(len(aligned), -1), int(trusted.sum()) - 1
    _, spreads, axes = np.linalg.svd(residuals[trusted], full_matrices=False)
    axes = axes[:count]
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    variances, components = spreads[:count] ** 2 / max(count, 1), axes.reshape(-1, *mean.shape)
    return ShapeSpace(aligned, sizes, mean, components, variances, residuals @ axes.T)


@dataclass(frozen=True)
class Registered:
    template: Mesh
    specimens: dict[int, Registration]  # by each target's position; a refused one is absent

    @property
    def trusted(self) -> Array:
        """Which specimens the statistics rest on: those that did not fail, or all if all did."""
        sound = np.array([not one.failed for one in self.specimens.values()])
        return sound | (not sound.any())

    def shape_space(self) -> ShapeSpace:
        vertices = np.stack([one.vertices for one in self.specimens.values()])
        return shape_space(vertices, self.trusted, self.template.vertices)


@dataclass(frozen=True)
class RegisterTask(Task):
    template: AnalysedShape
    part: str
    analysis: AnalysisSettings
    settings: DrapeSettings
    verb, jobs_per_worker, caches_memory = "register", 2, True

    def run(self, shapes: list[Shape], *arguments: object) -> bytes:
        target = analyse_shape(shapes[0], self.analysis)
        found = register_pair(self.template, target, self.part, self.settings)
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


def register_all(
    task: RegisterTask,
    targets: list[Source],
    keep_clutter: bool,
    refuse: Refuse,
    database: Path | None,
) -> Registered:
    """A sound specimen has the template's vertices, so it can stand in for it where that failed."""

    def on(task: RegisterTask, positions: list[int]) -> dict[int, Registration]:
        results = cached_map(
            task, [Job((targets[at],)) for at in positions], keep_clutter, refuse, database
        )
        return {at: _unpacked(one) for at, one in zip(positions, results, strict=True) if one}

    specimens = on(task, list(range(len(targets))))
    sound = {at: one for at, one in specimens.items() if not one.failed}
    # Those that are stretched most from the template are the likeliest to bridge a gap.
    for helper in sorted(sound, key=lambda at: -sound[at].stretch)[:HELPERS]:
        if not (failed := [at for at, one in specimens.items() if one.failed]):
            break
        via = sound[helper]
        try:
            stand_in = analyse_shape(load((via.vertices, task.template.faces), True), task.analysis)
        except UnmatchableError:
            continue
        for at, found in on(replace(task, template=stand_in), failed).items():
            if not found.failed:
                specimens[at] = found._replace(
                    confidence=min(found.confidence, via.confidence),
                    vertex_confidence=np.minimum(found.vertex_confidence, via.vertex_confidence),
                    via=helper,
                )
    return Registered(task.template.mesh, specimens)


def _unpacked(content: bytes) -> Registration:
    with np.load(io.BytesIO(content)) as arrays:
        return Registration(*(arrays[name][()] for name in Registration._fields))
