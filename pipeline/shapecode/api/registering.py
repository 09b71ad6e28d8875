"""Lay one template on many targets."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapecode.api.matching import as_shape, check_part
from shapecode.api.meshes import MeshLike, PathLike, as_geometry
from shapecode.geometry.mesh import Mesh
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.methods import DEFAULT
from shapecode.matching.methods.drape import proxy_of
from shapecode.matching.registration.kept import keep, key_of, recalled
from shapecode.matching.registration.procrustes import ShapeSpace, shape_space
from shapecode.matching.registration.registering import Registration, bare, register_pair
from shapecode.matching.shape import Shape
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError
from shapecode.support.files import Refuse, stop
from shapecode.support.parallel import core_count, parallel_map
from shapecode.support.progress import Progress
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


def register(
    template: MeshLike,
    targets: Iterable[MeshLike],
    part: str = "auto",
    keep_clutter: bool = False,
    cache: PathLike | None = None,
    refuse: Refuse = stop,
) -> Registered:
    """The template's vertices, laid on each mesh or cloud of `targets`, on all cores.

    `part` is as for `match`, with the template as the source. Finished work is kept in the folder
    `cache`, if there is one. A bad file raises BadFileError, unless `refuse` takes the error.
    """
    check_part(part)
    if isinstance(targets, str | os.PathLike):
        targets = [targets]
    shape, listed = as_shape(template, keep_clutter=keep_clutter), list(targets)
    work = _Work(shape, part, keep_clutter, Path(cache).expanduser() if cache else None)
    specimens = {}
    for at, outcome in enumerate(work.on_each(listed, "register")):
        if isinstance(outcome, BadFileError):
            refuse(outcome)
        else:
            specimens[at] = outcome
    return Registered(shape.mesh, specimens | _repairs(work, specimens, listed))


@dataclass(frozen=True)
class _Work:
    template: Shape
    part: str
    keep_clutter: bool
    cache: Path | None

    def on_each(self, targets: list[MeshLike], task: str) -> Iterator[Registration | BadFileError]:
        progress = Progress(task, len(targets), "shapes", quiet_if_quick=True)
        bare(self.template).once(proxy_of)  # here, so that no process does it again
        for outcome in parallel_map(self.on, targets, min(core_count(), len(targets) // 2)):
            progress.advance()
            yield outcome

    def on(self, target: MeshLike) -> Registration | BadFileError:
        path = Path(target) if isinstance(target, str | os.PathLike) else None
        settings = bundled_yaml("config/config.yaml")["matching"][DEFAULT]
        try:
            given = as_geometry(target)
            arrays = (given.vertices, given.faces) if isinstance(given, Mesh) else (given.rows,)
            words = f"{self.part} {self.keep_clutter} {settings}"
            key = key_of(words, self.template.vertices, self.template.faces, *arrays)
            if done := recalled(self.cache, key):
                return done
            shape = as_shape(given, path, self.keep_clutter)
        except BadFileError as error:
            return error
        keep(self.cache, key, done := register_pair(self.template, shape, self.part, settings))
        return done


def _repairs(
    work: _Work, specimens: dict[int, Registration], targets: list[MeshLike]
) -> dict[int, Registration]:
    """A sound specimen has the template's vertices, so it can stand in for the template."""
    failed = [at for at, one in specimens.items() if one.failed]
    sound = [at for at in specimens if at not in failed]
    repaired: dict[int, Registration] = {}
    # Those that are stretched most from the template are the likeliest to bridge a gap.
    for helper in sorted(sound, key=lambda at: -specimens[at].stretch)[:HELPERS]:
        if not (left := [at for at in failed if at not in repaired]):
            break
        via = specimens[helper]
        try:
            stand_in = as_shape((via.vertices, work.template.faces), keep_clutter=True)
        except UnmatchableError:
            continue
        tried = replace(work, template=stand_in).on_each([targets[at] for at in left], "repair")
        for at, found in zip(left, tried, strict=True):
            if isinstance(found, Registration) and not found.failed:
                repaired[at] = found._replace(
                    confidence=min(found.confidence, via.confidence),
                    vertex_confidence=np.minimum(found.vertex_confidence, via.vertex_confidence),
                    via=helper,
                )
    return repaired
