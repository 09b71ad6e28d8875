"""Poses pieced together from rigid patches, for a fixed shape whose limbs are fused.

Distances along such a shape mislead, and none is used here. The patches form a tree, so dynamic
programming finds the placements that fit best and tear least.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from shapecode.geometry.arap import (
    Cells,
    Pose,
    kabsch_rotations,
    nearest_rotations,
    rotate,
    tangent_frames,
    unit,
)
from shapecode.matching.methods.drape.coarse_pair import CoarsePair
from shapecode.support.types import Array

VOXEL, MARGIN = 0.012, 0.05
SPINS = Rotation.from_rotvec(np.outer(np.arange(12) * np.pi / 6, [0, 0, 1])).as_matrix()
SURVIVORS = (3000, 1500, 1000)
FACING, WORST = 0.05, 0.05
PATCHES, PATCH_NODES = 36, 32
BLEND = 0.08
TEAR, WIDE_TEAR = 0.06, 1.3  # the cost of a gap at a seam, and of its square
PRICE, CROWD = 0.002, 0.1


class Placements(NamedTuple):
    """Motions x = R p + t of a patch's points, and how badly each fits."""

    rotations: Array
    shifts: Array
    costs: Array


class PatchFinder:
    def __init__(self, fine: Cells, coarse: Cells) -> None:
        """Patches start on the `coarse` fixed cells, and are measured against the `fine` ones."""
        self.low = fine.points.min(axis=0) - MARGIN
        voxels = ((fine.points - self.low) / VOXEL).astype(int)
        cells = np.full(voxels.max(axis=0) + int(MARGIN / VOXEL), -1, np.int32)
        cells[tuple(voxels.T)] = np.arange(len(voxels))
        self.grid = cells[tuple(distance_transform_edt(cells < 0, return_indices=True)[1])]
        self.fixed = np.hstack([fine.points, unit(fine.normals)])
        self.frames = (tangent_frames(coarse.normals)[:, None] @ SPINS).reshape(-1, 3, 3)
        self.origins = np.repeat(coarse.points, len(SPINS), axis=0)

    def find(self, origin: Array, normal: Array, points: Array, normals: Array) -> Placements:
        """Lay the patch at every cell and spin, then let the better ones settle."""
        middle = points.mean(axis=0)
        patch = np.hstack([points - middle, unit(normals)])
        rotations = self.frames @ tangent_frames(normal[None])[0].T
        places = self.origins + rotations @ (middle - origin)
        for count in SURVIVORS:
            costs, places, moments = _step(
                patch, rotations, places, self.fixed, self.grid, self.low
            )
            best = np.argpartition(costs, count)[:count]
            rotations, places = nearest_rotations(moments[best], rotations[best]), places[best]
        return Placements(rotations, places - rotations @ middle, costs[best])


@numba.njit(cache=True, fastmath=True)
def _step(
    patch: Array, rotations: Array, places: Array, fixed: Array, grid: Array, low: Array
) -> tuple[Array, Array, Array]:
    """Each placement's cost, then the place and the moments of one point-to-plane step."""
    costs, moved, moments = (
        np.zeros(len(rotations)),
        np.zeros_like(places),
        np.zeros_like(rotations),
    )
    at, voxel = np.empty(3), np.empty(3, np.int64)
    for n in range(len(rotations)):
        r = rotations[n]
        for p in patch:
            for a in range(3):
                at[a] = r[a, 0] * p[0] + r[a, 1] * p[1] + r[a, 2] * p[2] + places[n, a]
                voxel[a] = min(max(int((at[a] - low[a]) / VOXEL), 0), grid.shape[a] - 1)
            cell = fixed[grid[voxel[0], voxel[1], voxel[2]]]
            height = agreement = 0.0
            for a in range(3):
                height += (cell[a] - at[a]) * cell[3 + a]
                agreement += (r[a, 0] * p[3] + r[a, 1] * p[4] + r[a, 2] * p[5]) * cell[3 + a]
            gap = np.sqrt(height**2 + FACING**2 * abs(2 - 2 * agreement))
            costs[n] += min(gap, WORST) / len(patch)
            trust = 1.0 if agreement > 0.3 else 0.0
            for a in range(3):
                goal = at[a] + 1.5 * trust * height * cell[3 + a]
                moved[n, a] += goal / len(patch)
                for b in range(3):
                    moments[n, a, b] += goal * p[b] + trust * FACING**2 * cell[3 + a] * p[3 + b]
    return costs, moved, moments


def piecewise_rigid_poses(pair: CoarsePair, count: int) -> Iterator[Pose]:
    """Between poses, crowded parts of the fixed shape grow dearer and bare ones cheaper."""
    if not count:
        return
    moving, distances = pair.solver.cells, pair.ours.distances[:PATCHES, : pair.count]
    finder, members = (
        PatchFinder(pair.fine_fixed, pair.fixed),
        np.argsort(distances)[:, :PATCH_NODES],
    )
    options = [
        finder.find(
            moving.points[patch], moving.normals[patch], moving.points[own], moving.normals[own]
        )
        for patch, own in enumerate(members)
    ]
    weights = softmax(-((distances.astype(float) / BLEND) ** 2), axis=0) + 1e-6
    order, parents = breadth_first_order(
        minimum_spanning_tree(-np.triu(weights @ weights.T, 1)), 0, False
    )
    seams = [
        _seam(
            moving.points,
            weights[patch] * weights[parents[patch]],
            options[parents[patch]],
            options[patch],
        )
        for patch in order[1:]
    ]
    tree = KDTree(pair.fixed.points)
    covered = [
        tree.query(each.rotations @ moving.points[patch] + each.shifts)[1]
        for patch, each in enumerate(options)
    ]
    nearby = np.exp(-((pair.theirs.distances / CROWD) ** 2)).astype(float)
    prices = np.zeros(len(pair.fixed.points))
    for _ in range(count):
        costs = [each.costs + prices[cells] for each, cells in zip(options, covered, strict=True)]
        chosen = _cheapest(costs, order, parents, seams)
        rotations = np.array(
            [each.rotations[pick] for each, pick in zip(options, chosen, strict=True)]
        )
        shifts = np.array([each.shifts[pick] for each, pick in zip(options, chosen, strict=True)])
        rotations = (weights.T @ rotations.reshape(-1, 9)).reshape(-1, 3, 3)
        points = rotate(rotations, moving.points) + weights.T @ shifts
        yield Pose(points, kabsch_rotations(rotations))
        load = nearby[:, tree.query(points)[1]] @ moving.areas / (nearby @ pair.fixed.areas)
        prices += PRICE * (load - 1).clip(-1, 1)


def _seam(points: Array, weights: Array, parent: Placements, child: Placements) -> Array:
    """The cost of each two placements, from the mean square by which they part at their seam."""
    lifted = np.c_[points, np.ones(len(points))]
    root = np.linalg.cholesky((weights * lifted.T) @ lifted / weights.sum() + 1e-9 * np.eye(4))
    a, b = (
        (np.dstack([each.rotations, each.shifts]) @ root).reshape(-1, 12)
        for each in (parent, child)
    )
    left = np.c_[-2 * a, (a**2).sum(axis=1), np.ones(len(a))]
    right = np.c_[b, np.ones(len(b)), (b**2).sum(axis=1)]
    squares = abs(left.astype(np.float32) @ right.T.astype(np.float32))
    return TEAR * np.sqrt(squares) + WIDE_TEAR * squares


def _cheapest(costs: list[Array], order: Array, parents: Array, seams: list[Array]) -> Array:
    """Each patch's placement in the cheapest whole."""
    replies = {}
    for patch, gaps in zip(order[:0:-1], seams[::-1], strict=True):
        totals = gaps + costs[patch].astype(np.float32)
        replies[patch] = totals.argmin(axis=1)
        costs[parents[patch]] += totals[np.arange(len(totals)), replies[patch]]
    chosen = np.full(len(costs), costs[order[0]].argmin())
    for patch in order[1:]:
        chosen[patch] = replies[patch][chosen[parents[patch]]]
    return chosen
