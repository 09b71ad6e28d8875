"""Search with one view from a depth camera, and lay what is found on the query.

A view's code is unlike its whole model's. So the likeliest models are fitted to the view, and a
good fit shortens the distance. `collection.placing` does the geometry, and is slow to import.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shapecode.collection.rows import nearest
from shapecode.shape import Shape
from shapecode.shape.loading import USUAL_FORMATS, Formats
from shapecode.shape.sources import Source
from shapecode.shape.tasks import Job, Task
from shapecode.support.types import Array

if TYPE_CHECKING:
    from shapecode.collection import Collection

SHORTLIST = 1000  # the nearest by their codes, which are then drawn from all sides
BY_SIDES, BY_CODE = 8, 4  # how many of those are fitted
POOR_FIT = 0.1  # a misfit that shortens nothing
GRID = 8, 6, 4  # the cells of a side's code
SIDE = np.dtype([("code", "i1", np.prod(GRID)), ("frame", "<f4", (4, 3))])


class Placement(NamedTuple):
    misfit: float  # the mean gap, over the query's root mean square radius
    transform: Array  # (4, 4): takes the model's coordinates to the query's

    @property
    def scale(self) -> float:
        return float(np.cbrt(np.linalg.det(self.transform)))

    def moved(self, points: Array) -> Array:
        """The model's points (N, 3), on the query."""
        return points @ self.transform[:3, :3].T + self.transform[:3, 3]


@dataclass(frozen=True)
class _OnShapes(Task):
    formats: Formats = USUAL_FORMATS
    notes_clutter = False


class _ViewCodes(_OnShapes):
    verb = "check"

    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        """Nothing, unless the shape is a depth view."""
        if not shapes[0].is_depth_view:
            return b""
        from shapecode.collection.placing import scans_of

        return b"".join(one.codes.astype("<f2").tobytes() for one in scans_of(shapes[0]))


class _Sides(_OnShapes):
    verb, jobs_per_worker = "draw all sides", 20

    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        from shapecode.collection.placing import Model

        return Model(shapes[0]).sides().tobytes()


class _Place(_OnShapes):
    verb, jobs_per_worker = "fit", 3

    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        """For the query and its models, whose sides are the arguments."""
        from shapecode.collection.placing import Model, best_placement, scans_of

        scans = scans_of(shapes[0])
        best = (
            best_placement(model, np.frombuffer(sides, SIDE), scans)
            for model, sides in zip(map(Model, shapes[1:]), arguments, strict=True)
        )
        return np.array([[one.misfit, *one.transform.ravel()] for one in best]).tobytes()


def likeness(sides: Array, codes: Array) -> Array:
    """Cosines (sides, turns) between a model's `sides` and a scan's `codes`."""
    ours = sides["code"].astype(np.float32)
    return ours @ codes.T / np.linalg.norm(ours, axis=1, keepdims=True)


def depth_views(queries: "Collection") -> dict[int, bytes]:
    """By position, the codes of those that are depth views."""
    asked = _solid(queries, range(0 if queries.embedder.via else len(queries.names)))
    found = queries.run(
        _ViewCodes(queries.embedder.formats), [Job((one,)) for one in asked.values()]
    )
    return {at: codes for at, codes in zip(asked, found, strict=True) if codes}


def nearest_with_fits(
    gallery: "Collection", queries: "Collection", count: int
) -> tuple[Array, Array]:
    """`nearest`, where the models that fit a depth view come nearer to it."""
    positions, distances = nearest(gallery.embedder, queries.rows, gallery.rows, count)
    if gallery.embedder.via or not (views := depth_views(queries)):
        return positions, distances
    near, far = nearest(
        gallery.embedder, queries.rows.take(list(views)), gallery.rows, max(SHORTLIST, count)
    )
    sides, chosen = _sides(gallery, np.unique(near[:, :SHORTLIST])), {}
    for (at, packed), row in zip(views.items(), near[:, :SHORTLIST].tolist(), strict=True):
        codes = np.frombuffer(packed, "<f2").reshape(-1, *SIDE["code"].shape).astype(np.float32)
        drawn = [one for one in row if one in sides]
        ranked = sorted(drawn, key=lambda one: -likeness(sides[one], codes).max())
        chosen[at] = list(dict.fromkeys(ranked[:BY_SIDES] + drawn[:BY_CODE]))
    placed = placements(gallery, queries, chosen)
    for at, row, apart in zip(views, near, far, strict=True):
        for model, placement in placed.get(at, {}).items():
            apart[row == model] *= min(placement.misfit / POOR_FIT, 1)
        order = apart.argsort(kind="stable")[:count]
        positions[at], distances[at] = row[order], apart[order]
    return positions, distances


def placements(
    gallery: "Collection", queries: "Collection", chosen: dict[int, list[int]]
) -> dict[int, dict[int, Placement]]:
    """By the positions of each query and of its chosen models. Pictures get none."""
    asked = _solid(queries, chosen)
    sides = _sides(gallery, {one for at in asked for one in chosen[at]})
    sources = _solid(gallery, sides)
    fitted = {at: models for at in asked if (models := [one for one in chosen[at] if one in sides])}
    jobs = [
        Job(
            (asked[at], *map(sources.__getitem__, models)),
            tuple(sides[one].tobytes() for one in models),
        )
        for at, models in fitted.items()
    ]
    results = gallery.run(_Place(gallery.embedder.formats), jobs)
    return {
        at: {
            model: Placement(float(row[0]), row[1:].reshape(4, 4))
            for model, row in zip(models, np.frombuffer(result).reshape(-1, 17), strict=True)
        }
        for (at, models), result in zip(fitted.items(), results, strict=True)
        if result
    }


def _sides(gallery: "Collection", positions: Iterable[int]) -> dict[int, Array]:
    sources = _solid(gallery, positions)
    drawn = gallery.run(_Sides(gallery.embedder.formats), [Job((one,)) for one in sources.values()])
    return {at: np.frombuffer(one, SIDE) for at, one in zip(sources, drawn, strict=True) if one}


def _solid(shapes: "Collection", positions: Iterable[int]) -> dict[int, Source]:
    """Those that have a surface, and whose files are at hand."""
    found = {int(at): source for at in positions if (source := shapes.rows.source_of(at))}
    has_surface = shapes.embedder.has_surface(shapes.records[list(found)])
    return dict(compress(found.items(), has_surface))
