"""Lay a model on a scan that may show only one side of it, at any pose and scale.

The model is drawn from many sides, and each side gets a short code in its own principal axes. The
sides that are most like the scan give poses, from which ICP starts.
"""

from functools import cache

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from shapecode.collection.scans import GRID, SIDE, Placement, likeness
from shapecode.collection.surface_fit import SurfaceSamples, point_to_plane_icp
from shapecode.embedders.normalised import splats
from shapecode.geometry.arap import kabsch_rotations
from shapecode.geometry.depth_views import AROUND, cameras_all_round, seen_points
from shapecode.shape import Shape
from shapecode.support.types import Array

# Lengths are in root mean square radii.
SIDES, PIXELS, CHECKED_PIXELS, SPLATS = 80, 96, 64, 8192
CELL = 0.07  # points are evened out to one in each
REACHES, BLUR = (1.9, 1.3, 0.8), 0.6
SPINS, STARTS, FINALISTS, ANOTHER_POSE = 24, 6, 2, np.radians(25)
ROUGH_POINTS, ROUGH_STEPS, MEASURED = 160, 8, 800
FAR, MISSING_WEIGHT = 0.15, 0.5


def as_model(shape: Shape) -> Shape:
    """What looks like a floor is part of a mesh more often than of a cloud."""
    return shape.in_clean_collection() if shape.cloud is None else shape


class Model:
    """A whole shape, centred and at a radius of 1."""

    def __init__(self, shape: Shape) -> None:
        self.samples = samples = SurfaceSamples(as_model(shape))
        self.triangles = (
            splats(samples.points[:SPLATS]) if samples.triangles is None else samples.triangles
        )
        self.reach = 1.05 * float(np.linalg.norm(samples.points, axis=1).max())

    def seen(self, camera: Array | None, pixels: int) -> Array:
        """With no camera, or if the shape is too thin to show, all of it."""
        if camera is not None:
            seen = seen_points(self.triangles, camera, self.reach, pixels)
            if len(seen) > 8:
                return seen
        return self.samples.points[: pixels**2 // 2]

    def sides(self) -> Array:
        """Of type SIDE (SIDES + 1,). The last is the whole shape."""
        sides = np.zeros(SIDES + 1, SIDE)
        for side, camera in zip(sides, _cameras(), strict=True):
            points, side["frame"] = _in_own_axes(self.seen(camera, PIXELS))
            side["code"] = np.rint(127 * _code(points))
        return sides


class Scan:
    """A query, evened out and in its own principal axes."""

    def __init__(self, shape: Shape) -> None:
        given = SurfaceSamples(shape)
        points, frame = _in_own_axes(given.points)
        self.points = np.random.default_rng(0).permutation(points)
        self.to_file = _matrix(given.radius * np.eye(3), given.centre) @ _matrix(
            frame[:3].T, frame[3]
        )
        self.tree = KDTree((given.points - frame[3]) @ np.linalg.inv(frame[:3]))
        self.spacing = float(np.median(self.tree.query(self.tree.data[:MEASURED], [2])[0]))
        # For each turn, as principal axes have no signs, and two of them may be alike.
        self.codes = np.stack([_code(self.points @ turn.T) for turn in _turns()])


def scans_of(shape: Shape) -> list[Scan]:
    """With and without what may be a floor."""
    return [Scan(one) for one in (shape, shape.whole) if one]


def best_placement(model: Model, sides: Array, scans: list[Scan]) -> Placement:
    """On whichever of a query's readings the model fits best."""
    return min((_place(model, sides, one) for one in scans), key=lambda one: one.misfit)


def _place(model: Model, sides: Array, scan: Scan) -> Placement:
    """The best of the fits from the likeliest distinct poses."""
    starts: list[tuple[Array, Array, Array | None]] = []
    scores = likeness(sides, scan.codes)
    for side, turn in zip(
        *np.unravel_index((-scores).ravel().argsort()[:200], scores.shape), strict=True
    ):
        frame = sides["frame"][side].astype(float)
        matrix = frame[:3].T @ _turns()[turn]
        if len(starts) < STARTS and all(_angle(matrix, one[0]) > ANOTHER_POSE for one in starts):
            starts.append((matrix, frame[3], _cameras()[side]))
    rough = sorted((_rough_fit(model, scan, *start) for start in starts), key=lambda one: one[0])
    misfit, matrix, shift = min(
        (_fine_fit(model, scan, *one[1:]) for one in rough[:FINALISTS]), key=lambda one: one[0]
    )
    to_model = _matrix(model.samples.radius * np.eye(3), model.samples.centre) @ _matrix(
        matrix, shift
    )
    return Placement(misfit, scan.to_file @ np.linalg.inv(to_model))


def _rough_fit(
    model: Model, scan: Scan, matrix: Array, shift: Array, camera: Array | None
) -> tuple[float, Array, Array, Array | None]:
    """ICP that pulls both ways, or the scan would shrink onto a flat part of the model."""
    seen, ours = model.seen(camera, CHECKED_PIXELS), scan.points[:ROUGH_POINTS]
    tree, seen = KDTree(seen), seen[:: len(seen) // ROUGH_POINTS + 1]
    for _ in range(ROUGH_STEPS):
        there, rows = tree.query(ours @ matrix.T + shift)
        here, back = scan.tree.query((seen - shift) @ np.linalg.inv(matrix).T)
        gaps = np.r_[there / _scale(matrix), here]
        pairs = np.r_[ours, scan.tree.data[back]], np.r_[tree.data[rows], seen]
        matrix, shift = _similarity(*pairs, 1 / (1 + (gaps / FAR) ** 2))
    return float(gaps.clip(max=2 * FAR).mean()), matrix, shift, camera


def _fine_fit(
    model: Model, scan: Scan, matrix: Array, shift: Array, camera: Array | None
) -> tuple[float, Array, Array]:
    """The misfit also counts what a camera should have seen of the model, but the scan lacks."""

    closer = point_to_plane_icp(scan.points, model.samples, matrix, shift, robust=True)
    if 0.8 < _scale(closer[0]) / _scale(matrix) < 1.25:
        matrix, shift = closer
    gaps = model.samples.gaps(scan.points[:MEASURED] @ matrix.T + shift)[0] / _scale(matrix)
    missing = []
    for near in [None] if camera is None else AROUND @ camera:
        seen = model.seen(near, CHECKED_PIXELS)
        seen = (seen[:: len(seen) // ROUGH_POINTS + 1] - shift) @ np.linalg.inv(matrix).T
        apart = scan.tree.query(seen, distance_upper_bound=1)[0]
        missing.append((apart - 2 * scan.spacing).clip(0, FAR).mean())
    return float(gaps.clip(max=FAR).mean() + MISSING_WEIGHT * min(missing)), matrix, shift


def _similarity(ours: Array, theirs: Array, weights: Array) -> tuple[Array, Array]:
    shares = weights / weights.sum()
    here, there = ours - shares @ ours, theirs - shares @ theirs
    rotation = kabsch_rotations(((there.T * shares) @ here)[None])[0]
    matrix = rotation * np.sqrt((shares @ there**2).sum() / (shares @ here**2).sum().clip(1e-12))
    return matrix, shares @ theirs - matrix @ (shares @ ours)


def _in_own_axes(points: Array) -> tuple[Array, Array]:
    """The evened points, and a frame (4, 3) of three scaled axes and a centre that undoes this."""
    cells = np.floor(points / (CELL * np.sqrt(points.var(axis=0).sum()))) @ [1, 2**12, 2**24]
    owners = np.unique(cells, return_inverse=True)[1]
    even = (
        np.stack([np.bincount(owners, one) for one in points.T], 1) / np.bincount(owners)[:, None]
    )
    centred = even - even.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(even))
    axes, radius = axes.T[::-1] * -np.linalg.det(axes), np.sqrt(variances.sum())
    return centred @ axes.T / radius, np.r_[radius * axes, [even.mean(axis=0)]]


def _code(points: Array) -> Array:
    """The roots of a blurred histogram, at length 1."""
    x, y, z = (
        np.exp(
            -(((one[:, None].clip(-1, 1) + 1) * (count - 1) / 2 - np.arange(count)) ** 2)
            / (2 * BLUR**2),
            dtype=np.float32,
        )
        for one, count in zip((points / REACHES).T, GRID, strict=True)
    )
    counts = ((x[:, :, None] * y[:, None]).reshape(len(points), -1).T @ z).ravel()
    return np.sqrt(counts / counts.sum())


@cache
def _cameras() -> list[Array | None]:
    return [*cameras_all_round(SIDES), None]


@cache
def _turns() -> Array:
    """Spins about the longest and the shortest axis, each with that axis reversed too."""
    angles = np.arange(SPINS)[:, None] * 2 * np.pi / SPINS
    spins = Rotation.from_rotvec(np.r_[angles * [1, 0, 0], angles * [0, 0, 1]]).as_matrix()
    return np.r_[spins, spins * [-1, 1, -1]]


def _scale(matrix: Array) -> float:
    return float(np.linalg.norm(matrix[0]))


def _angle(first: Array, second: Array) -> float:
    cosine = ((first * second).sum() / (_scale(first) * _scale(second)) - 1) / 2
    return float(np.arccos(cosine.clip(-1, 1)))


def _matrix(linear: Array, shift: Array) -> Array:
    return np.r_[np.c_[linear, shift], [[0, 0, 0, 1]]]
