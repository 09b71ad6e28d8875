"""The floor or table that a scanned object stands on.

It is one thin sheet, with all else on one side, and it reaches well beyond that in most directions.
A table's own top fails one of these: it has two faces, or its legs stand near its rim.
"""

from typing import NamedTuple

import numpy as np

from shapecode.support.types import Array

OUTER_SHARE, GUESSES = 0.25, 48
ROUGHEST, SMOOTHEST = 0.015, 0.0005  # the sheet's half thickness, as a share of the scan's radius
MIN_SHARE, MAX_BELOW, MIN_OBJECT = 0.1, 0.03, 12
MIN_WIDER, MIN_MARGIN, MIN_SIDES = 1.5, 0.1, 10
DIRECTIONS = np.stack([wave(np.arange(16) * np.pi / 8) for wave in (np.cos, np.sin)])
TRIPLES = np.random.default_rng(0).random((3, GUESSES))


class Floor(NamedTuple):
    point: Array
    up: Array
    thickness: float

    def is_above(self, points: Array) -> Array:
        return points @ self.up > self.point @ self.up + self.thickness


def may_have_floor(points: Array) -> bool:
    """From a few points. Of a wide floor's, too few may fall on its object to find that."""
    if (sheet := _outer_sheet(points - points.mean(axis=0))[0]) is None:
        return False
    origin, axes, noise = _fitted(sheet)
    heights = (points - points.mean(axis=0) - origin) @ axes[0]
    return bool(
        (np.abs(heights) <= 4 * noise + 1e-6 * np.ptp(sheet)).mean() > 0.75 or find_floor(points)
    )


def find_floor(points: Array) -> Floor | None:
    """From points (N, 3) that are spread over the whole scan."""
    points = points - (centre := points.mean(axis=0))
    sheet, radius = _outer_sheet(points)
    if sheet is None:
        return None
    origin, axes, noise = _fitted(sheet)
    heights, thickness = (points - origin) @ axes[0], max(4 * noise, SMOOTHEST * radius)
    side = 1 if (heights > thickness).sum() >= (heights < -thickness).sum() else -1
    up, heights = side * axes[0], side * heights
    on, above = np.abs(heights) <= thickness, heights > thickness
    if (
        on.mean() < MIN_SHARE
        or above.sum() < MIN_OBJECT
        or (~on & ~above).sum() > MAX_BELOW * above.sum()
    ):
        return None
    two_faces = noise > 1e-4 * radius and (np.abs(heights[on]) < noise / 2).mean() < 0.2
    # In a file that has Y or Z up, a level sheet with everything under it is a top.
    on_top = up[1:].min() < -0.998
    standing = (
        heights[above].min() < thickness + 0.15 * heights.max() and heights.max() > 4 * thickness
    )
    if two_faces or on_top or not standing:
        return None
    plan = (points - points[above].mean(axis=0)) @ axes[1:].T
    if not _surrounds(plan[on], plan[above], heights.max()):
        return None
    return Floor(centre + origin, up, thickness)


def _surrounds(floor: Array, thing: Array, height: float) -> bool:
    """Seen from above, with the thing in the middle. Wings and base plates do not."""
    outer, inner = (
        np.quantile(floor @ DIRECTIONS, 0.99, axis=0),
        np.quantile(thing @ DIRECTIONS, 0.98, axis=0),
    )
    # Over opposite directions, reaches add up to widths.
    width, sectors = 2 * inner.mean(), (floor @ DIRECTIONS).argmax(axis=1)
    beyond = np.linalg.norm(floor, axis=1) > inner[sectors] + MIN_MARGIN * width
    wide = 2 * outer.mean() > max(MIN_WIDER * width, height)
    return bool(wide and len(np.unique(sectors[beyond])) >= MIN_SIDES)


def _outer_sheet(centred: Array) -> tuple[Array | None, float]:
    """A floor reaches beyond its object, so the outermost points lie on it. Also the radius."""
    squares = np.einsum("nx,nx->n", centred, centred)
    outer = centred.take(squares.argsort()[int((1 - OUTER_SHARE) * len(centred)) :], axis=0)
    radius = float(np.sqrt(squares.max()))
    return _flattest(outer, ROUGHEST * radius), radius


def _flattest(points: Array, tolerance: float) -> Array | None:
    """The points on the plane through three of them that holds most, if it holds half (RANSAC)."""
    a, b, c = points[(TRIPLES * len(points)).astype(int)]
    u, v = b - a, c - a
    normals = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
    limits = tolerance * np.sqrt(np.einsum("gx,gx->g", normals, normals))
    near = np.abs(points @ normals.T - np.einsum("gx,gx->g", a, normals)) < limits
    best = near[:, near.sum(axis=0).argmax()]
    return points[best] if best.mean() >= 0.5 and best.sum() > 8 else None


def _fitted(sheet: Array) -> tuple[Array, Array, float]:
    """A plane's centre, its axes (3, 3) with the normal first, and the deviation along that."""
    for _ in range(3):
        origin = sheet.mean(axis=0)
        axes = np.linalg.eigh((sheet - origin).T @ (sheet - origin))[1].T
        squares = ((sheet - origin) @ axes[0]) ** 2
        noise = float(np.sqrt(squares.mean()))
        sheet = sheet[squares <= 9 * squares.mean()]
    return origin, axes, noise
