"""Whether two shapes are copies: how far apart they lie once one is laid on the other."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from shapecode.embedders.normalised import distinct_points, standardise
from shapecode.geometry.arap import kabsch_rotations
from shapecode.geometry.axes import canonical_axes, local_planes
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.mesh import area_vectors, triangle_areas, unit_normals
from shapecode.geometry.neighbours import to_triangles
from shapecode.geometry.sampling import sample_surface
from shapecode.shape import Shape
from shapecode.support.types import Array

SAME, EXACT = 0.008, 0.0005
UNITS = np.log([0.001, 1, 10, 1000, 25.4, 304.8])  # µm, mm, cm, m, inch and foot
MESH_SCALE_SLACK, CLOUD_SCALE_SLACK = 0.005, 0.01
SAME_BULK = 0.02  # catalogues list wall thicknesses that are 4% apart
SIMPLE_RATIO = 12
# Between meshes, a knob or a handle must count. A cloud may have a few stray points left.
MESH_WORST_SHARE, CLOUD_WORST_SHARE = 0.002, 0.02
UNLIKE_SPREADS, LIKE_SPREADS = 0.08, 0.15
SPINS = 30
# How many points try how many of the best rotations.
HEATS = ((24, None), (160, 16))
FINALISTS, FITTED_POINTS, MEASURED_POINTS, STEPS = 5, 400, 8000, 5
CORNERS = 128
HOPELESS = 0.08  # a mean distance, in root mean square radii
SAMPLES, MOST_POINTS = 20_000, 100_000
NEAREST, ROUNDING = 6, 2e-4
FAR = 0.1  # no distance needs to be known beyond this, and a search for it would be slow
WIDEST_GAP = 3.5  # between a point of the surface and its nearest sample, in median spacings


class SurfaceSamples:
    """Centred, with a mean squared radius of 1. A sparse cloud has no normals."""

    def __init__(self, shape: Shape) -> None:
        self.is_cloud = shape.cloud is not None
        self.triangles: Array | None = None
        if shape.cloud is not None:
            points = frame = distinct_points(shape.cloud, MOST_POINTS)
        else:
            triangles = shape.surface.triangles
            points, self.faces = sample_surface(triangles, SAMPLES, np.random.default_rng(0))
            frame = _with_same_moments(triangles)
            self.triangles = standardise(triangles, frame)
        self.centre = frame.mean(axis=0)
        self.radius = float(np.sqrt(frame.var(axis=0).sum()))  # in the file's units
        self.points, frame = standardise(points, frame), standardise(frame, frame)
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


class Fit(NamedTuple):
    difference: float = np.inf
    scale: float = 1  # the second shape's size over the first's
    is_copy: bool = False
    rotation: Array = np.eye(3)  # from the first shape's pose to the second's


def fit_shapes(first: Shape, second: Shape) -> Fit:
    """The mean of the few largest distances from each surface to the other, over twice the
    root mean square radius. It is exact only up to SAME, and infinite for plainly unlike shapes.

    A mirror image is another shape, as a left bone is not a right one.
    """
    both = list(map(SurfaceSamples, (first, second)))
    moving, fixed = sorted(both, key=lambda one: (not one.is_cloud, len(one.points)))
    if (
        np.abs(np.sqrt(moving.variances.clip(0)) - np.sqrt(fixed.variances.clip(0))).max()
        > UNLIKE_SPREADS
    ):
        return Fit()
    best = _fit_corners(moving, fixed) or _fit_surfaces(moving, fixed)
    return (
        best if moving is both[0] else best._replace(scale=1 / best.scale, rotation=best.rotation.T)
    )


def _fit_corners(moving: SurfaceSamples, fixed: SurfaceSamples) -> Fit | None:
    """The exact fit of a mesh that was only moved and scaled, or None if it is no such copy.

    Samples cannot tell the right pose of a nearly symmetric shape from the others. Two corners can,
    as their distances from the centre and from each other are the same in any pose.
    """
    ours, theirs = moving.triangles, fixed.triangles
    if ours is None or theirs is None or len(ours) != len(theirs):
        return None
    corners = np.random.default_rng(0).choice(ours.reshape(-1, 3), CORNERS)
    first = corners[np.linalg.norm(corners, axis=1).argmax()]
    second = corners[np.linalg.norm(np.cross(corners, first), axis=1).argmax()]
    radii = np.linalg.norm(targets := theirs.reshape(-1, 3), axis=1)

    def alike(corner: Array) -> tuple[Array, Array]:
        gaps = np.abs(radii - np.linalg.norm(corner))
        near, rows = np.unique(targets[gaps <= EXACT], axis=0, return_index=True)
        return near, gaps[gaps <= EXACT][rows]

    (starts, gaps), (ends, others) = alike(first), alike(second)
    if not (len(starts) and len(ends)):
        return None
    kept = gaps.argsort(kind="stable")[:CORNERS]
    misfits = np.abs(cdist(starts[kept], ends) - np.linalg.norm(first - second))
    misfits += gaps[kept, None] + others
    at, to = np.unravel_index(misfits.ravel().argsort()[:CORNERS], misfits.shape)
    rotations = kabsch_rotations(np.stack([starts[kept][at], ends[to]], axis=2) @ [first, second])
    tree = KDTree(targets, balanced_tree=False)
    far = tree.query(corners @ rotations.mT, distance_upper_bound=2 * EXACT)[0].max(axis=1)
    if np.isinf(far.min()):
        return None
    matrix = rotations[far.argmin()]
    if (apart := _triangle_gap(ours @ matrix.T, theirs) / 2) > EXACT:
        apart = _difference(moving, fixed, matrix, np.zeros(3))
    return _judge(moving, fixed, matrix, apart) if apart <= EXACT else None


def _triangle_gap(ours: Array, theirs: Array) -> float:
    """The most that a corner lies from its like on the nearest triangle, either way."""
    if len(ours) > SAMPLES:  # sampling is quicker
        return np.inf
    gaps = []
    for some, others in ((ours, theirs), (theirs, ours)):
        nearest = others[KDTree(others.mean(axis=1)).query(some.mean(axis=1))[1]]
        gaps.append(np.linalg.norm(some[:, :, None] - nearest[:, None], axis=3).min(axis=2).max())
    return float(max(gaps))


def _fit_surfaces(moving: SurfaceSamples, fixed: SurfaceSamples) -> Fit:
    """The best fit by ICP, from the few rotations that start nearest."""
    rotations = _rotations(moving, fixed)
    for points, count in HEATS:
        turned = moving.points[:points] @ rotations[:count].swapaxes(1, 2)
        far = fixed.tree.query(turned, distance_upper_bound=3 * HOPELESS)[0].clip(max=3 * HOPELESS)
        scores = far.mean(axis=1)
        rotations = rotations[np.argsort(scores, kind="stable")]
    best = Fit()
    for rotation, score in zip(rotations[:FINALISTS], np.sort(scores), strict=False):
        if best.is_copy or score > HOPELESS + fixed.spacing:
            break
        best = min(best, _fit_from(moving, fixed, rotation), key=lambda one: (not one[2], one[0]))
    return best


def _fit_from(moving: SurfaceSamples, fixed: SurfaceSamples, rotation: Array) -> Fit:
    matrix, shift = point_to_plane_icp(moving.points, fixed, rotation, np.zeros(3), robust=False)
    apart = _difference(moving, fixed, matrix, shift)
    if EXACT < apart <= SAME and _is_same_bulk(moving, fixed):
        closer = point_to_plane_icp(
            moving.points, fixed, _snap_corners(moving, fixed, matrix), shift, robust=True
        )
        if (polished := _difference(moving, fixed, *closer)) < apart:
            apart, matrix = polished, closer[0]
    return _judge(moving, fixed, matrix, apart)


def _judge(moving: SurfaceSamples, fixed: SurfaceSamples, matrix: Array, apart: float) -> Fit:
    """A copy has the same size in some unit. At any other scale, it must fit exactly."""
    stretch = np.cbrt(np.linalg.det(matrix))
    scale = float(stretch * fixed.radius / moving.radius)
    if apart > SAME or not _is_same_bulk(moving, fixed):
        return Fit(apart, scale)
    slack = CLOUD_SCALE_SLACK if moving.is_cloud else MESH_SCALE_SLACK
    in_units = np.abs(np.log(scale) - (UNITS[:, None] - UNITS)).min() <= slack
    is_copy = in_units or (apart <= EXACT and not _is_stock_size(fixed, scale))
    return Fit(apart, scale, is_copy, matrix / stretch)


def _snap_corners(moving: SurfaceSamples, fixed: SurfaceSamples, matrix: Array) -> Array:
    """Turned so that corners meet, as a faceted cylinder fits nearly as well at any spin."""
    if moving.triangles is None or fixed.triangles is None:
        return matrix
    corners, targets = (one.reshape(-1, 3) for one in (moving.triangles, fixed.triangles))
    corners, tree = corners[:: len(corners) // FITTED_POINTS + 1], KDTree(targets)
    for _ in range(STEPS):
        matrix = kabsch_rotations(targets[tree.query(corners @ matrix.T)[1]].T[None] @ corners)[0]
    return matrix


def _is_same_bulk(first: SurfaceSamples, second: SurfaceSamples) -> bool:
    """A thicker plate or wall moves the surface by less than SAME, but changes these."""
    if first.is_cloud:
        return True
    spreads = [np.sqrt(one.variances.clip(0)) + 1e-3 for one in (first, second)]
    volumes = first.volume, second.volume
    ratios = [
        *(spreads[0] / spreads[1]),
        volumes[0] / volumes[1] if volumes[0] and volumes[1] else 1,
    ]
    return bool(np.abs(np.log(ratios)).max() <= SAME_BULK)


def _is_stock_size(samples: SurfaceSamples, scale: float) -> bool:
    """Bars of 25 × 10 × 50 and of 50 × 20 × 100 fit exactly by chance, as convex solids can."""
    ratio = min(scale, 1 / scale)
    is_simple = abs(Fraction(ratio).limit_denominator(SIMPLE_RATIO) / ratio - 1) < 1e-3
    volume = samples.volume if is_simple else None
    return bool(volume and volume > 0.98 * ConvexHull(samples.points, qhull_options="QJ").volume)


def _rotations(moving: SurfaceSamples, fixed: SurfaceSamples) -> Array:
    """Between principal axes, with every spin about one where the other two could be any."""
    turns = AXIS_ROTATIONS[np.abs(AXIS_ROTATIONS).diagonal(0, 1, 2).all(axis=1)]
    alike = np.diff(fixed.variances) < LIKE_SPREADS * fixed.variances[1:]
    for axis in np.eye(3)[[2, 0]][alike]:
        spins = Rotation.from_rotvec(np.outer(np.arange(SPINS) * np.pi / SPINS, axis)).as_matrix()
        turns = (spins[:, None] @ turns).reshape(-1, 3, 3)[:: 1 if len(turns) == 4 else 3]
    rotations = fixed.principal.T @ turns @ moving.principal
    if not alike.any() or moving.normals is None or fixed.normals is None:
        return rotations
    own = [canonical_axes(one.points[:2048], one.normals[:2048]) for one in (moving, fixed)]  # type: ignore[index]
    return np.concatenate([own[1].T @ AXIS_ROTATIONS @ own[0], rotations])


def point_to_plane_icp(
    moving: Array, fixed: SurfaceSamples, matrix: Array, shift: Array, robust: bool
) -> tuple[Array, Array]:
    """Point-to-plane ICP for x ↦ matrix x + shift, where the matrix is a scaled rotation.

    `robust` discounts the points that found the wrong face, so that an exact copy fits exactly.
    """
    for _ in range(STEPS):
        points = moving[:FITTED_POINTS] @ matrix.T + shift
        _, offsets, normals = fixed.gaps(points)
        rows = np.c_[np.cross(points, normals), normals, (points * normals).sum(axis=1)]
        width = 3 * np.quantile(np.abs(offsets), 0.75) + 1e-9 if robust else np.inf
        weighted = rows.T / (1 + (offsets / width) ** 2)
        step = np.linalg.solve(weighted @ rows + 0.1 * np.eye(7), -weighted @ offsets)
        change = np.exp(step[6]) * Rotation.from_rotvec(step[:3]).as_matrix()
        matrix, shift = change @ matrix, change @ shift + step[3:6]
    return matrix, shift


def _difference(
    moving: SurfaceSamples, fixed: SurfaceSamples, matrix: Array, shift: Array
) -> float:
    # Sparse clouds of two like shapes would pass for each other if both were forgiven their gaps.
    lenient = fixed.normals is not None
    there = moving.points[:MEASURED_POINTS] @ matrix.T + shift
    back = (fixed.points[:MEASURED_POINTS] - shift) @ np.linalg.inv(matrix).T
    share = CLOUD_WORST_SHARE if moving.is_cloud else MESH_WORST_SHARE
    return max(
        float(samples.worst_distances(points, 1 + int(share * len(points)), lenient).mean()) / 2
        for samples, points in ((fixed, there), (moving, back))
    )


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
