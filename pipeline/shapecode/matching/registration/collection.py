"""A template laid on many targets, which then check and improve each other's fits."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.geometry.mesh import Mesh, triangle_areas
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.registration.landmarks import SurfaceLandmarks, Template, combine_landmarks
from shapecode.matching.registration.pair import (
    COARSE_VERTICES,
    RegisterTask,
    Registration,
    unpacked,
)
from shapecode.matching.registration.shape_space import ShapeSpace, shape_space
from shapecode.matching.shape import analyse_shape
from shapecode.shape.loading import load
from shapecode.shape.sources import Source
from shapecode.shape.tasks import Job, cached_map
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import Refuse
from shapecode.support.notes import tell
from shapecode.support.types import Array

HELPERS = 3  # the most specimens by way of which a doubtful one is tried again
SURE = 0.95  # a fit with more confidence is not checked by way of others
FEWEST = 4  # specimens that make a mean
NEARLY_RIGID = 0.12  # the most that specimens lie from their mean, at a centroid size of 1
AGREEING = 0.05  # two fits with a smaller mean gap, over √area, are the same answer
FAR_OUT = 3  # times the median distance from the mean


@dataclass(frozen=True)
class Registered:
    template: Mesh
    specimens: dict[int, Registration]  # by each target's position; a refused one is absent
    marks: SurfaceLandmarks | None = None  # the template's landmarks, or all templates' combined
    given: Template | None = None  # the first template, with its landmarks' names and form

    @property
    def trusted(self) -> Array:
        """Which specimens the statistics rest on: those that did not fail, or all if all did."""
        sound = np.array([not one.failed for one in self.specimens.values()])
        return sound | (not sound.any())

    @property
    def landmarks(self) -> dict[int, Array]:
        """By each target's position, the landmarks (N, 3) in its own coordinates."""
        if self.marks is None:
            raise ShapecodeError("the template was given no landmarks")
        return {at: self.marks.on(one.vertices) for at, one in self.specimens.items()}

    def shape_space(self) -> ShapeSpace:
        vertices = np.stack([one.same_handed for one in self.specimens.values()])
        return shape_space(vertices, self.trusted, self.template.vertices)


def register_all(
    task: RegisterTask,
    targets: list[Source],
    templates: list[Template],
    keep_clutter: bool,
    refuse: Refuse,
    database: Path | None,
) -> Registered:
    """Further `templates` are registered with the targets, and lend their landmarks to the
    first."""
    others = [os.fspath(one.shape.path) if one.shape.path else one.shape for one in templates[1:]]
    mesh, every = task.template.mesh, [*targets, *others]
    specimens = Registrar(task, every, keep_clutter, refuse, database).checked()
    lent = []
    for at, other in enumerate(templates[1:], len(targets)):
        if (laid := specimens.pop(at, None)) and not laid.failed:
            lent.append((other.marks.places, laid))
        else:
            tell(
                other.shape.path,
                "the first template does not fit this one, so its landmarks are left out",
            )
    marks = combine_landmarks(mesh, templates[0].marks.places, lent) if templates else None
    return Registered(mesh, specimens, marks, templates[0] if templates else None)


class Registrar:
    """Lays `task`'s template on each of the `targets`, through the cache in `database`."""

    def __init__(
        self,
        task: RegisterTask,
        targets: list[Source],
        keep_clutter: bool,
        refuse: Refuse,
        database: Path | None,
    ) -> None:
        self.task, self.targets = task, targets
        self._map = partial(cached_map, keep_clutter=keep_clutter, refuse=refuse, database=database)
        self.specimens = self._register(task, dict.fromkeys(range(len(targets)), ()))

    def checked(self) -> dict[int, Registration]:
        """Shapes that hardly bend are registered again from their mean, and others check each
        other."""
        if (mean := self._mean_shape()) is not None:
            self._register_from_mean(mean)
        else:
            sound = [
                at for at, one in self.specimens.items() if not one.failed and one.part != "target"
            ]
            # Those that are stretched most from the template are the likeliest to bridge a gap.
            for helper in sorted(
                sound,
                key=lambda at: (self.specimens[at].confidence < SURE, -self.specimens[at].stretch),
            )[:HELPERS]:
                self._check_by_way_of(helper)
        self._doubt_outliers()
        return self.specimens

    def _register(
        self, task: RegisterTask, jobs: dict[int, tuple[bytes, ...]]
    ) -> dict[int, Registration]:
        results = self._map(task, [Job((self.targets[at],), hint) for at, hint in jobs.items()])
        return {at: unpacked(one) for at, one in zip(jobs, results, strict=True) if one}

    def _again(self, vertices: Array, positions: list[int]) -> dict[int, Registration]:
        """With the template's vertices elsewhere, as on a specimen."""
        try:
            shape = load((vertices, self.task.template.faces), keep_clutter=True)
            stand_in = analyse_shape(shape, self.task.analysis, COARSE_VERTICES)
        except UnmatchableError:
            return {}
        task = replace(self.task, template=stand_in, notes_clutter=False)
        return self._register(task, dict.fromkeys(positions, ()))

    def _space(self) -> tuple[ShapeSpace, Array] | None:
        """The shape space and each specimen's distance from its mean, if enough are sound."""
        if sum(not one.failed for one in self.specimens.values()) < FEWEST:
            return None
        space = Registered(self.task.template.mesh, self.specimens).shape_space()
        return space, np.linalg.norm(space.aligned - space.mean, axis=(1, 2))

    def _mean_shape(self) -> Array | None:
        """None for poses, whose mean has shrunken limbs."""
        found = self._space()
        return found[0].mean if found and np.median(found[1]) < NEARLY_RIGID else None

    def _register_from_mean(self, mean: Array) -> None:
        for at, again in self._again(mean, list(self.specimens)).items():
            direct = self.specimens[at]
            gap = self._gap(direct, again)
            again = again._replace(stretch=direct.stretch)
            kept, other = (again, direct) if gap < AGREEING else _by_confidence(again, direct)
            self.specimens[at] = _weighed(kept, other, gap)

    def _check_by_way_of(self, helper: int) -> None:
        """The cycle from the template by way of a specimen either agrees, or gives another start.

        That start is fitted and judged from the template itself, so a wrong helper hides nothing.
        """
        doubtful = [
            at
            for at, one in self.specimens.items()
            if at != helper and (one.failed or (one.confidence < SURE and np.isnan(one.cycle_gap)))
        ]
        via = self.specimens[helper]
        cycles = self._again(via.same_handed, doubtful) if doubtful else {}
        surface = self.task.template.outline.surface
        hints: dict[int, tuple[bytes, ...]] = {
            at: (one.vertices[surface.to_file].tobytes(),)
            for at, one in cycles.items()
            if self._gap(self.specimens[at], one) >= AGREEING
        }
        for at, one in self._register(replace(self.task, notes_clutter=False), hints).items():
            if self._gap(one, cycles[at]) < self._gap(one, self.specimens[at]):
                self.specimens[at] = one._replace(via=helper)
        for at, one in cycles.items():
            rival = one._replace(confidence=one.confidence * via.confidence)
            self.specimens[at] = _weighed(
                self.specimens[at], rival, self._gap(self.specimens[at], one)
            )

    def _doubt_outliers(self) -> None:
        """The odds fall with the square of the distance, so a close fit of a rare form is kept."""
        if found := self._space():
            for at, distance in zip(
                self.specimens, found[1] / np.median(found[1]).clip(1e-3), strict=True
            ):
                one, against = self.specimens[at], max(distance / FAR_OUT, 1) ** 2
                confidence = one.confidence / (one.confidence + against * (1 - one.confidence))
                self.specimens[at] = one._replace(confidence=confidence, outlier=float(distance))

    def _gap(self, first: Registration, second: Registration) -> float:
        area = triangle_areas(first.vertices[self.task.template.faces]).sum()
        return float(
            np.linalg.norm(first.vertices - second.vertices, axis=1).mean() / np.sqrt(area)
        )


def _by_confidence(*fits: Registration) -> list[Registration]:
    return sorted(fits, key=lambda one: -one.confidence)


def _weighed(kept: Registration, other: Registration, gap: float) -> Registration:
    """Two fits that differ cannot both be right. Two that agree may share a fault, so gain
    nothing."""
    ours, theirs = kept.confidence, 0 if gap < AGREEING else other.confidence
    return kept._replace(
        confidence=ours * (1 - theirs) / max(1 - ours * theirs, 1e-9), cycle_gap=gap
    )
