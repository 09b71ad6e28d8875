"""Template fitting: a template's own triangles on a target, smoothly, starting from a match.

Both surfaces have unit area, and all is in their own numbering.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from shapecode.geometry.arap import ArapSolver, Cells, Pose, kabsch_rotations, rotate, unit
from shapecode.geometry.mesh import area_vectors, unit_normals
from shapecode.geometry.neighbours import nearest_on
from shapecode.geometry.surface import CoarseSurface, Surface, finest, subdivided
from shapecode.matching.methods.drape.refinement import skin_points
from shapecode.support.types import Array

LONGEST_EDGE = 0.025
FACING = 0.015  # the distance that a unit difference in normals counts as
NO_PINS = np.empty(0, int), np.empty((0, 3))
WINDOW_ROUNDS, RIDGE = 12, 0.05
FOLLOWING_STEPS, FOLLOWING_PULL = 4, 0.05
PULLS = (0.1, 0.1, 0.1, 0.1, 0.3, 0.3)
FAR = 0.03  # the gap at which a pull has half its weight
OFF = 0.03  # a vertex this far from the target has nothing under it, as over a hole
COLLAPSED = 0.05  # of a triangle's area in the template
REPAIR_ROUNDS, SMOOTHING_STEPS = 8, 4
TRIES, COVER_SAMPLES = 4, 30_000


class TargetSurface:
    def __init__(self, surface: Surface) -> None:
        vertices, faces = subdivided(surface.vertices, surface.outward, LONGEST_EDGE)
        self.triangles = vertices[faces]
        self.normals, self.middles = unit_normals(self.triangles), self.triangles.mean(axis=1)
        self._tree = KDTree(self.keys(self.middles, self.normals), balanced_tree=False)

    @staticmethod
    def keys(points: Array, normals: Array) -> Array:
        return np.hstack([points, FACING * normals])

    def project(self, points: Array, normals: Array, tries: int = 1) -> tuple[Array, Array]:
        """The nearest place to each point that faces its way, and the normal there."""
        faces = self._tree.query(self.keys(points, normals), list(range(1, tries + 1)), eps=0.2)[1]
        places = nearest_on(self.triangles[faces.ravel()], np.repeat(points, tries, axis=0))
        places = places.reshape(-1, tries, 3)
        costs = np.linalg.norm(places - points[:, None], axis=2)
        costs += FACING * (np.einsum("ntk,nk->nt", self.normals[faces], normals) < 0)
        best = np.arange(len(points)), costs.argmin(axis=1)
        return places[best], self.normals[faces[best]]


class TemplateFit(NamedTuple):
    points: Array  # (V, 3)
    rotations: Array  # (V, 3, 3), with the scale
    on_target: Array  # (V,)
    spoilt: float  # the share of triangles that are collapsed or flipped
    covered: float  # the share of the target's triangles that lie near the template
    stretch: float  # the mean |ln| of each edge's change in length


def fit_template(
    template: Surface, target: Surface, places: Array, found: Array, whole: bool
) -> TemplateFit:
    """`places` (V, 3) are where a match put the vertices; only those `found` are believed.

    A coarse template is fitted first, and the result is that of its fine surface.
    """
    faces, surface = template.outward, TargetSurface(finest(target))
    cells = Cells.of_mesh(template.vertices, faces)
    scale = 1 if whole else _scale(cells, places, found)
    cells = cells.scaled(scale)
    solver, normals = ArapSolver(cells, *NO_PINS), unit(cells.normals)
    points, rotations = _follow_match(solver, places, found)
    for pull in PULLS:
        goals, facing = points.copy(), rotate(rotations, normals)
        goals[found] = _goals(points[found], facing[found], surface, whole)
        points = solver.global_step(rotations, goals, pull)
        rotations = solver.local_step(points, rotations)[0]
    after, before = (
        np.linalg.norm(one[solver.here] - one[solver.there], axis=1) + 1e-12
        for one in (points, cells.points)
    )
    spacing = cells.spacing
    if isinstance(template, CoarseSurface):
        faces, cell_of = template.fine.outward, template.cell_of
        fine = Cells.of_mesh(template.fine.vertices, faces).scaled(scale)
        points = skin_points(
            cells, Pose(points, _gradients(solver, points, rotations)), fine.points, cell_of
        ).points
        cells, normals, rotations, found = (
            fine,
            unit(fine.normals),
            rotations[cell_of],
            found[cell_of],
        )
    below, upward = surface.project(points, rotate(rotations, normals), TRIES)
    on_target = found & (np.linalg.norm(below - points, axis=1) < OFF)
    if not whole:  # what lies past the rim must not be swept up onto it
        on_target &= np.linalg.norm(np.cross(below - points, upward), axis=1) < spacing / 2
    dropped = np.where(on_target[:, None], below, points)
    laid, spoilt = _repair_folds(cells, faces, surface, dropped, on_target)
    marks = np.vstack([laid, laid[faces].mean(axis=1)] if len(laid) < COVER_SAMPLES else [laid])
    some = surface.middles[:: len(surface.middles) // COVER_SAMPLES + 1]
    covered = KDTree(marks, balanced_tree=False).query(some)[0] < max(OFF / 2, spacing)
    stretch = float(np.abs(np.log(after / before)).mean())
    return TemplateFit(laid, scale * rotations, on_target, spoilt, float(covered.mean()), stretch)


def _gradients(solver: ArapSolver, points: Array, rotations: Array) -> Array:
    """The matrix (N, 3, 3) that best takes each cell's edges at rest to where they now are."""
    rest, here, there = solver.cells.points, solver.here, solver.there
    moments, spreads = _edge_moments(here, points[here] - points[there], rest[here] - rest[there])
    caution = RIDGE * np.trace(spreads, axis1=1, axis2=2)[:, None, None] + 1e-30
    return (moments + caution * rotations) @ np.linalg.inv(spreads + caution * np.eye(3))


def _edge_moments(owners: Array, after: Array, before: Array) -> Array:
    """(2, N, 3, 3): for each owner, the sums of after beforeᵀ and of before beforeᵀ."""
    outer = (np.hstack([after, before])[:, :, None] * before[:, None]).reshape(-1, 18)
    sums = csr_array((np.ones(len(outer)), (owners, np.arange(len(outer))))) @ outer
    return sums.reshape(-1, 2, 3, 3).swapaxes(0, 1)


def _scale(cells: Cells, places: Array, found: Array) -> float:
    """Of the target against the template, where one is only a part of the other."""
    links = np.stack(cells.near)
    here, there = links[:, found[links].all(axis=0)]
    ours, theirs = (
        np.linalg.norm(one[here] - one[there], axis=1) for one in (cells.points, places)
    )
    return float(np.median(theirs / (ours + 1e-12))) if len(here) else 1


def _follow_match(solver: ArapSolver, places: Array, found: Array) -> tuple[Array, Array]:
    """The template bent along the match. What was not found keeps its shape."""
    rest = solver.cells.points
    both = (found[solver.here] & found[solver.there])[:, None]
    steps = both * (places[solver.here] - places[solver.there])
    moments = _edge_moments(solver.here, steps, both * solver.edges).swapaxes(0, 1).reshape(-1, 18)
    for _ in range(WINDOW_ROUNDS):
        moments = solver.cells.touching @ moments
    kept = np.flatnonzero(found)
    nearest = dijkstra(
        solver.cells.touching, indices=kept, return_predecessors=True, min_only=True
    )[2]
    moments, spreads = moments.reshape(-1, 2, 3, 3)[nearest].swapaxes(0, 1)
    rotations = kabsch_rotations(moments)
    # The template takes on the map's stretch, or unlike proportions would make it slide and fold.
    caution = RIDGE * np.trace(spreads, axis1=1, axis2=2)[:, None, None] + 1e-30
    stretches = (rotations.mT @ moments + caution * np.eye(3)) @ np.linalg.inv(
        spreads + caution * np.eye(3)
    )
    stretches[~found] = np.eye(3)
    solver.stretch_rest_shape((stretches + stretches.mT) / 2)
    points = places[nearest] + rotate(rotations, rest - rest[nearest])
    for _ in range(FOLLOWING_STEPS):
        points = solver.global_step(
            rotations, np.where(found[:, None], places, points), FOLLOWING_PULL
        )
        rotations = solver.local_step(points, rotations)[0]
    return points, rotations


def _goals(points: Array, normals: Array, surface: TargetSurface, covering: bool) -> Array:
    """Each point is drawn to the ground below it, and to ground that nothing else covers."""
    below, upward = surface.project(points, normals)
    moves = below - points
    moves /= 1 + (moves**2).sum(axis=1, keepdims=True) / FAR**2
    if not covering:
        return points + upward * (moves * upward).sum(axis=1, keepdims=True)
    some = slice(None, None, len(surface.middles) // len(points) + 1)
    middles, upward = surface.middles[some], surface.normals[some]
    at = KDTree(surface.keys(points, normals)).query(surface.keys(middles, upward), eps=0.2)[1]
    pulls = middles - points[at]
    lengths = np.linalg.norm(pulls, axis=1, keepdims=True)
    spacing = np.sqrt(1 / len(points))
    weights = (lengths > spacing) / (1 + (lengths / FAR) ** 2)
    np.add.at(moves, at, weights * pulls)
    return points + moves / (1 + np.bincount(at, weights[:, 0], len(points)))[:, None]


def _repair_folds(
    cells: Cells, faces: Array, surface: TargetSurface, dropped: Array, on_target: Array
) -> tuple[Array, float]:
    """Even out the places round each spoilt triangle, and drop them again, until none is left."""
    areas = np.linalg.norm(area_vectors(cells.points[faces]), axis=1)
    averaging = diags_array(1 / cells.touching.sum(axis=1)) @ cells.touching
    corners = csr_array((np.ones(faces.size), (faces.ravel(), np.arange(faces.size) // 3)))
    points, upward = dropped.copy(), np.zeros_like(dropped)
    loose, best = np.ones(len(points), bool), (dropped, np.inf)
    for _ in range(REPAIR_ROUNDS):
        rows = np.flatnonzero(loose)
        upward[rows] = unit(averaging[rows] @ (corners @ area_vectors(points[faces])))
        rows = rows[on_target[rows]]
        points[rows], upward[rows] = surface.project(points[rows], upward[rows], TRIES)
        vectors = area_vectors(points[faces])
        spoilt = (vectors * upward[faces].sum(axis=1)).sum(axis=1) < 0
        spoilt |= np.linalg.norm(vectors, axis=1) < COLLAPSED * areas
        best = min(best, (points.copy(), float(spoilt.mean())), key=lambda one: one[1])
        if not spoilt.any():
            break
        loose = averaging @ (corners @ spoilt) > 0
        around = averaging[np.flatnonzero(loose)]
        for _ in range(SMOOTHING_STEPS):
            points[loose] = around @ points
    return best
