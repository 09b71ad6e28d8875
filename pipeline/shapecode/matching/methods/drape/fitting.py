"""Deform the moving shape onto the fixed one: first along a given map, then by non-rigid ICP."""

from typing import NamedTuple

import numba
import numpy as np

from shapecode.geometry.arap import ArapSolver, Cells, Pose, kabsch_rotations, rotate, unit
from shapecode.geometry.neighbours import FARTHEST
from shapecode.support.types import Array

INDEX_BITS = 2**12 - 1
MAP_PULL, MAP_STEPS, MAP_FACING = 0.05, 12, 0.055
SLACK = 0.5  # in cell widths
OUTLIER = 0.06  # the gap at which a pair pulls with half its weight
MOMENTUM = 0.8
STRAIN_COST, BEND_COST = 0.1, 0.02


def closest_both_ways(first: Array, second: Array, penalties: Array) -> tuple[Array, Array]:
    """For up to 4,096 rows of six numbers each: every row's nearest in the other array.

    The cost of pairing i with j is their squared distance plus penalties[i, j]. One row of
    penalties serves for all.
    """
    a, b = (np.ascontiguousarray(each.T, np.float32) for each in (first, second))
    in_second, in_first = _least_keys(a, b, penalties)
    return in_second & INDEX_BITS, in_first & INDEX_BITS


@numba.njit(cache=True, fastmath=True)
def _least_keys(a: Array, b: Array, penalties: Array) -> tuple[Array, Array]:
    """Keys are as in geometry.neighbours: a squared distance with an index in its lowest bits."""
    of_a, of_b = np.empty(a.shape[1], np.int32), np.full(b.shape[1], FARTHEST, np.int32)
    b0, b1, b2, b3, b4, b5 = b[0], b[1], b[2], b[3], b[4], b[5]
    for i in range(a.shape[1]):
        a0, a1, a2, a3, a4, a5 = a[0, i], a[1, i], a[2, i], a[3, i], a[4, i], a[5, i]
        least, toll = np.int32(FARTHEST), penalties[i % len(penalties)]
        for j in range(b.shape[1]):
            x, y, z, u, v, w = (
                b0[j] - a0,
                b1[j] - a1,
                b2[j] - a2,
                b3[j] - a3,
                b4[j] - a4,
                b5[j] - a5,
            )
            square = np.float32(x * x + y * y + z * z + u * u + v * v + w * w + toll[j])
            key = square.view(np.int32) & np.int32(~INDEX_BITS)
            least = min(least, np.int32(key | j))
            of_b[j] = min(of_b[j], np.int32(key | i))
        of_a[i] = least
    return of_a, of_b


def no_penalties(count: int) -> Array:
    """One row (1, count) of zeros, which serves for every cell."""
    return np.zeros((1, count), np.float32)


class Stage(NamedTuple):
    steps: int
    pull: float  # towards the fixed shape, against a stiffness of 1
    facing: float  # the distance that a unit difference in normals counts as


class Fit(NamedTuple):
    pose: Pose
    forward: Array  # each moving cell's closest fixed cell
    backward: Array
    costs: Array  # each moving cell's part of the whole cost

    @property
    def cost(self) -> float:
        return float(self.costs.sum())


def fit_to_map(solver: ArapSolver, goals: Array, normals: Array, window: Array) -> Pose:
    """Follow a rough map, stiffly. Each turn starts as the best for its row of `window`."""
    rest = solver.cells
    outer = goals[:, :, None] * rest.points[:, None]
    outer += MAP_FACING**2 * normals[:, :, None] * rest.normals[:, None]
    means = (window @ goals)[:, :, None] * (window @ rest.points)[:, None]
    rotations = kabsch_rotations((window @ outer.reshape(-1, 9)).reshape(-1, 3, 3) - means)
    solver.reweight(np.zeros(len(goals)))
    for _ in range(MAP_STEPS):
        points = solver.global_step(rotations, goals, MAP_PULL)
        rotations = solver.local_step(points, rotations)[0]
    return Pose(points, rotations)


def arap_icp(
    solver: ArapSolver, fixed: Cells, pose: Pose, stages: list[Stage], whole: bool, penalties: Array
) -> Fit:
    """Non-rigid ICP. If the moving shape is `whole`, it must also cover all of the fixed one."""
    (points, rotations), before = pose, pose.points
    count, outward = len(points), unit(fixed.normals)
    strain = solver.local_step(points, rotations)[1]
    for stage in stages:
        solver.reweight(strain)
        theirs = np.hstack([fixed.points, stage.facing * fixed.normals])
        for _ in range(stage.steps):
            points, before = points + MOMENTUM * (points - before), points
            ours = np.hstack([points, stage.facing * rotate(rotations, solver.cells.normals)])
            forward, backward = closest_both_ways(ours, theirs, penalties)
            at, to = np.r_[np.arange(count), backward], np.r_[forward, np.arange(len(backward))]
            offsets = theirs[to] - ours[at]
            offsets[:, :3] -= _tangential_slack(offsets[:, :3], outward[to], SLACK * fixed.spacing)
            squares = np.einsum("ni,ni->n", offsets, offsets)
            weights = 1 / (1 + squares / OUTLIER**2)
            if not whole:
                weights[count:] *= forward[backward] == to[count:]
            moves = np.column_stack([np.bincount(at, weights * offsets[:, a]) for a in range(3)])
            totals = np.maximum(np.bincount(at, weights), 2 if whole else 1)[:, None]
            points = solver.global_step(rotations, points + moves / totals, stage.pull)
            rotations, strain = solver.local_step(points, rotations)
    gaps, areas = np.sqrt(squares), solver.cells.areas / solver.cells.areas.sum()
    costs = areas * (gaps[:count] + STRAIN_COST * strain + BEND_COST * solver.bending(rotations))
    if whole:
        costs += np.bincount(backward, gaps[count:] * fixed.areas, count)
    return Fit(Pose(points, rotations), forward, backward, costs)


def _tangential_slack(offsets: Array, normals: Array, slack: float) -> Array:
    """Up to `slack` of each offset along the surface. Without it, cells would snap, not slide."""
    along = offsets - normals * np.einsum("ni,ni->n", offsets, normals)[:, None]
    lengths = np.sqrt(np.einsum("ni,ni->n", along, along))
    return along * (slack / np.maximum(lengths, slack))[:, None]
