"""One template laid on many targets, with a second try for those that fail."""

import hashlib
import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.methods import DEFAULT
from shapecode.matching.methods.drape import proxy_of
from shapecode.matching.registration.pair import Registration, bare, register_pair
from shapecode.matching.registration.procrustes import ShapeSpace, shape_space
from shapecode.matching.settings import AnalysisSettings, DrapeSettings
from shapecode.matching.shape import AnalysedShape, analyse_shape
from shapecode.shape import Shape
from shapecode.shape.loading import load
from shapecode.shape.sources import Source
from shapecode.shape.tasks import Job, Task, cached_map
from shapecode.support.files import Refuse
from shapecode.support.types import Array

HELPERS = 3  # the most specimens by way of which a failed one is tried again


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
