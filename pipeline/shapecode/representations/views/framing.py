"""Pictures from the training cameras, moved and scaled as if their shape were in the frame.

Two orthographic pictures share one direction, the cross product of their cameras' axes, and the
shape spans the same stretch along it in both. That ties their scales and centres together. The
outlines then give its box.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from shapecode.geometry.cameras import half_width
from shapecode.support.types import Array

ANGLES = np.arange(24) * np.pi / 12
AROUND = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
# How far the box and the spans are off on training views, in the frame's units.
SHORTEST, LONGEST, MAX_OFF_CENTRE, MAX_MISFIT = 0.85, 1.05, 0.1, 0.02
SLACK = 0.01
WEAK = 1e-2  # the weight of a guess that settles only what the outlines leave open


class Placement(NamedTuple):
    """A place p in picture v, from its middle with y up, is at scales[v] × p + shifts[v]."""

    scales: Array
    shifts: Array

    def of(self, outlines: list[Array]) -> list[Array]:
        return [s * one + t for one, s, t in zip(outlines, self.scales, self.shifts, strict=True)]


def framed_views(views: list[Array], cameras: Array, size: int) -> Array:
    """(V, size, size), from grey pictures on black and their cameras' axes (V, 3, 3)."""
    reach, outlines = half_width(list(cameras)), list(map(_outline, views))
    sides = np.array([max(view.shape) for view in views])
    as_given = Placement(2 * reach / sides, np.zeros((len(views), 2)))
    if not all(map(len, outlines)) or _is_framed(as_given.of(outlines), cameras):
        padded = (
            ImageOps.pad(Image.fromarray(one), (size, size), Image.Resampling.BOX) for one in views
        )
        return np.stack(list(map(np.asarray, padded)))
    scales, shifts = agreed = _agreeing(outlines, cameras)
    low, high = _box(agreed.of(outlines), cameras)
    longest, shifts = max((high - low).max(), 1), shifts - cameras[:, :2] @ (low + high) / 2
    placed = zip(views, scales / longest / reach, shifts / longest / reach, strict=True)
    return np.stack([_window(*one, size) for one in placed])


def _outline(view: Array) -> Array:
    """Places (N, 2) of each row's two ends. Pixels that the shape barely touches do not count."""
    filled = view > view.max() // 10
    rows = np.flatnonzero(filled.any(axis=1))
    left, right = filled[rows].argmax(axis=1), view.shape[1] - filled[rows, ::-1].argmax(axis=1)
    x, y = np.r_[left + 0.25, right - 0.25], np.tile(rows + 0.5, 2)
    return np.column_stack([x - view.shape[1] / 2, view.shape[0] / 2 - y])


def _shared_spans(outlines: list[Array], cameras: Array) -> tuple[Array, Array, Array]:
    """For each pair of views: their numbers (P, 2), the shared direction in each (P, 2, 2), and
    the low and high ends of each along it (P, 2, 2)."""
    pairs, directions, spans = [], [], []
    for pair in map(list, combinations(range(len(cameras)), 2)):
        shared = np.cross(*cameras[pair, 2])
        for axis in [shared] if np.linalg.norm(shared) > 1e-6 else cameras[pair[0], :2]:
            pairs.append(pair)
            directions.append(seen := cameras[pair, :2] @ axis / np.linalg.norm(axis))
            along = [outlines[view] @ one for view, one in zip(pair, seen, strict=True)]
            spans.append([[one.min(), one.max()] for one in along])
    square = (len(pairs), 2, 2)
    return (
        np.array(pairs, int).reshape(-1, 2),
        np.reshape(directions, square),
        np.reshape(spans, square),
    )


def _is_framed(outlines: list[Array], cameras: Array) -> bool:
    spans = _shared_spans(outlines, cameras)[2]
    if np.abs(spans[:, 0] - spans[:, 1]).sum() > MAX_MISFIT * 2 * len(spans):
        return False
    low, high = _box(outlines, cameras)
    return SHORTEST < (high - low).max() < LONGEST and np.abs(low + high).max() < 2 * MAX_OFF_CENTRE


def _agreeing(outlines: list[Array], cameras: Array) -> Placement:
    """By least squares: equal lengths along each shared direction, then equal middles."""
    count, (pairs, directions, spans) = len(cameras), _shared_spans(outlines, cameras)
    signs = np.eye(count)[pairs] * [[1], [-1]]  # (P, 2, V)
    # A short span is known less well, as it is measured in whole pixels.
    lengths = np.ptp(spans, axis=2) + 0.5
    weights = lengths.min(axis=1) / lengths.max(initial=1)
    ratios = np.log(lengths[:, 1] / lengths[:, 0])
    scales = np.exp(
        _solved(signs.sum(axis=1) * weights[:, None], ratios * weights, np.zeros(count))
    )
    middles = spans.mean(axis=2) * scales[pairs]
    centred = -scales[:, None] * [(one.min(axis=0) + one.max(axis=0)) / 2 for one in outlines]
    rows = np.einsum("psv,psx->pvx", signs, directions).reshape(-1, 2 * count)
    return Placement(
        scales, _solved(rows, middles[:, 1] - middles[:, 0], centred.ravel()).reshape(-1, 2)
    )


def _solved(rows: Array, values: Array, guess: Array) -> Array:
    return np.linalg.lstsq(np.r_[rows, WEAK * np.eye(len(guess))], np.r_[values, WEAK * guess])[0]


def _box(outlines: list[Array], cameras: Array) -> Array:
    """The least box (2, 3) that the shape can have.

    Where a line touches an outline, the shape has a point on that pixel's ray, within the stretch
    of it that the other views leave.
    """
    along = [one @ AROUND.T for one in outlines]
    offsets = np.concatenate([one.max(axis=0) for one in along])
    normals, far = (AROUND @ cameras[:, :2]).reshape(-1, 3), np.abs(offsets).max()
    touching = zip(outlines, along, cameras, strict=True)
    starts = np.concatenate([one[spans.argmax(axis=0)] @ axes[:2] for one, spans, axes in touching])
    rays = cameras[:, 2].repeat(len(AROUND), axis=0)
    gradients, room = rays @ normals.T, offsets + SLACK * far - starts @ normals.T
    # A ray that runs almost along a plane says little of where it crosses it.
    steep = np.abs(gradients) > 0.2
    limits = room / np.where(steep, gradients, 1)
    near = np.max(limits, axis=1, where=steep & (gradients < 0), initial=-far)
    end = np.min(limits, axis=1, where=steep & (gradients > 0), initial=far)
    first, last = (starts + rays * depth[:, None] for depth in (near, np.maximum(near, end)))
    return np.stack([np.maximum(first, last).min(axis=0), np.minimum(first, last).max(axis=0)])


def _window(view: Array, scale: float, shift: Array, size: int) -> Array:
    """The square from −1 to 1 of a placed picture."""
    left, top = np.array(view.shape[::-1]) / 2 + (shift * [-1, 1] - 1) / scale
    factor = int(np.clip(2 / scale / size * 2, 2, 16))  # samples along a pixel's side
    box = (left, top, left + 2 / scale, top + 2 / scale)
    fine = Image.fromarray(view).transform(
        (size * factor,) * 2, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR
    )
    return np.asarray(fine.reduce(factor))
