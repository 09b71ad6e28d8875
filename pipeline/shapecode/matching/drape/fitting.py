"""Bend the cloth onto the form: first along a given map, then by closest cells."""

from typing import NamedTuple

import numpy as np

from shapecode.matching.drape.cells import Cells, unit
from shapecode.matching.drape.closest import closest
from shapecode.matching.drape.rigidity import Cloth, best_turns
from shapecode.support.types import Array

LEAN = 0.2
SLACK = 0.7
OUTLIER = 0.1
MOMENTUM = 0.6
LAY_PULL, LAY_STEPS = 0.05, 15


class Stage(NamedTuple):
    steps: int
    pull: float  # towards the form, against a stiffness of 1
    facing: float  # the distance that a unit difference in normals counts as


class Pins(NamedTuple):
    """Cells of the cloth that must go to given places."""

    cells: Array
    places: Array


class Fit(NamedTuple):
    points: Array
    turns: Array
    strain: Array  # for each cell of the cloth
    forward: Array  # each cloth cell's closest form cell
    backward: Array
    gaps: Array  # to the forward cells, in position and normal
    bare: Array  # the same for the form's cells


def lay(cloth: Cloth, goals: Array, normals: Array, window: Array) -> tuple[Array, Array]:
    """Points and turns that follow a rough map. Turns start as the best for each `window` row."""
    rest = cloth.cells
    outer = goals[:, :, None] * rest.points[:, None]
    outer += 0.003 * normals[:, :, None] * rest.normals[:, None]
    means = (window @ goals)[:, :, None] * (window @ rest.points)[:, None]
    turns = best_turns((window @ outer.reshape(-1, 9)).reshape(-1, 3, 3) - means)
    for _ in range(LAY_STEPS):
        points = cloth.place(turns, goals, LAY_PULL)
        turns = cloth.turn(points, turns, 0 * normals)[0]
    return points, turns


def tighten(
    cloth: Cloth, form: Cells, pose: tuple[Array, Array], stages: list[Stage], whole: bool, pins: Pins
) -> Fit:
    """Iterated closest points. If the cloth is `whole`, it must also cover all of the form."""
    points, turns = pose
    count, outward = len(points), unit(form.normals)
    slack, before = SLACK * form.spacing, points
    for stage in stages:
        theirs = np.hstack([form.points, stage.facing * form.normals])
        for _ in range(stage.steps):
            points, before = points + MOMENTUM * (points - before), points
            normals = np.einsum("nij,nj->ni", turns, cloth.cells.normals)
            forward, backward = closest(np.hstack([points, stage.facing * normals]), theirs)
            at, to = np.r_[np.arange(count), backward], np.r_[forward, np.arange(len(backward))]
            moves = _moves(form.points[to] - points[at], outward[to], slack)
            tilts = stage.facing * (form.normals[to] - normals[at])
            squares = np.einsum("ni,ni->n", moves, moves) + np.einsum("ni,ni->n", tilts, tilts)
            weights = 1 / (1 + squares / OUTLIER**2)
            if not whole:
                weights[count:] *= backward[forward[backward]] == backward
                weights[count:] *= forward[backward] == to[count:]
            total = np.maximum(np.bincount(at, weights), 2 if whole else 1)[:, None]
            pulls = weights[:, None] * np.hstack([moves, form.normals[to]])
            pulls = np.column_stack([np.bincount(at, column) for column in pulls.T]) / total
            goals = points + pulls[:, :3]
            goals[pins.cells] += (pins.places - points[pins.cells]) * (1 + 0.3 / stage.pull)
            points = cloth.place(turns, goals, stage.pull)
            turns, strain = cloth.turn(points, turns, LEAN * pulls[:, 3:])
    gaps = np.sqrt(squares)
    return Fit(points, turns, strain, forward, backward, gaps[:count], gaps[count:])


def _moves(offsets: Array, normals: Array, slack: float) -> Array:
    """Offsets less up to `slack` along the surface, so that cells slide instead of snapping."""
    along = offsets - normals * np.einsum("ni,ni->n", offsets, normals)[:, None]
    lengths = np.sqrt(np.einsum("ni,ni->n", along, along))
    return offsets - along * (slack / np.maximum(lengths, slack))[:, None]
