"""A surface as dense samples, to measure how far other points lie from it."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.axes import local_planes
from shapecode.geometry.closest import to_triangles
from shapecode.geometry.mesh import area_vectors, triangle_areas, unit_normals
from shapecode.geometry.sampling import sample_surface
from shapecode.library.solid import distinct_points, standardised
from shapecode.representations.given import Given
from shapecode.support.types import Array

SAMPLES, MOST_POINTS = 20_000, 100_000
NEAREST, ROUNDING = 6, 2e-4
FAR = 0.1  # no distance needs to be known beyond this, and a search for it would be slow
WIDEST_GAP = 3.5  # between a point of the surface and its nearest sample, in median spacings


class Skin:
    """Centred, with a mean squared radius of 1. A sparse cloud has no normals."""

    def __init__(self, given: Given) -> None:
        self.is_cloud = given.is_cloud
        self.triangles: Array | None = None
        if self.is_cloud:
            points = frame = distinct_points(given, MOST_POINTS)
        else:
            triangles = given.surface().triangles
            points, self.faces = sample_surface(triangles, SAMPLES, np.random.default_rng(0))
            frame = _with_same_moments(triangles)
            self.triangles = standardised(triangles, frame)
        self.radius = float(np.sqrt(frame.var(axis=0).sum()))  # in the file's units
        self.points, frame = standardised(points, frame), standardised(frame, frame)
        self.variances, principal = np.linalg.eigh(frame.T @ frame / len(frame))
        self.principal: Array = principal.T * np.linalg.det(principal)

    @cached_property
    def volume(self) -> float | None:
        """None unless the surface is closed and wound one way, when ∮ x nᵀ dA is V times I."""
        if self.triangles is None:
            return None
        flux = self.triangles.mean(axis=1).T @ area_vectors(self.triangles)
        volume = np.trace(flux) / 3
        is_closed = np.abs(flux - volume * np.eye(3)).max() < 1e-3 * abs(volume)
        return float(abs(volume)) if is_closed else None

    @cached_property
    def normals(self) -> Array | None:
        if self.triangles is not None:
            return unit_normals(self.triangles[self.faces])
        return local_planes(self.points)[2][..., 0] if len(self.points) >= SAMPLES else None

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    @cached_property
    def spacing(self) -> float:
        return float(np.median(self.tree.query(self.points[:512], [2])[0]))

    def worst_distances(self, points: Array, count: int, lenient: bool) -> Array:
        """The `count` largest of `gaps`. Samples miss a mesh's small faces, so these are exact."""
        distances = self.gaps(points, lenient)[0]
        order, done = np.argsort(-distances), 0
        while self.triangles is not None and done < len(order):
            some = order[done : 4 * max(done, count)]
            distances[some] = to_triangles(
                points[some], self.triangles, distances[some].clip(max=FAR)
            )
            done += len(some)
            bar = max(np.sort(distances[order[:done]])[-count], ROUNDING)
            if distances[order[done:]].max(initial=0) <= bar:
                break
        return np.sort(distances)[-count:]

    def gaps(self, points: Array, lenient: bool = True) -> tuple[Array, Array, Array]:
        """Each point's distance (N,), and the offset (N,) and unit direction (N, 3) from the plane
        of its closest sample. `lenient` forgives a sparse cloud the spaces between its points."""
        if self.normals is None:
            far, rows = self.tree.query(points)
            directions = (points - self.points[rows]) / far[:, None].clip(1e-12)
            return (far - lenient * WIDEST_GAP * self.spacing).clip(0), far, directions
        far, rows = self.tree.query(points, NEAREST)
        offsets = ((points[:, None] - self.points[rows]) * self.normals[rows]).sum(axis=2)
        distances = np.maximum(np.abs(offsets), far - WIDEST_GAP * self.spacing)
        best = np.arange(len(points)), distances.argmin(axis=1)
        return distances[best], offsets[best], self.normals[rows[best]]


def _with_same_moments(triangles: Array) -> Array:
    """Six points with the exact mean and covariance of the surface, whatever its tessellation."""
    areas = triangle_areas(triangles)
    shares = areas / areas.sum()
    centre = shares @ triangles.mean(axis=1)
    # The midpoints of a triangle's edges integrate any quadratic over it.
    middles = (triangles + np.roll(triangles, 1, axis=1)) / 2 - centre
    weighted = (middles * np.sqrt(shares / 3)[:, None, None]).reshape(-1, 3)
    variances, axes = np.linalg.eigh(weighted.T @ weighted)
    arms = (axes * np.sqrt(3 * variances.clip(0))).T
    return centre + np.vstack([arms, -arms])
