"""From a given shape to the rasters that a model was trained on."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from shapecode.api.given import Given
from shapecode.geometry.frame import boxed, to_frame
from shapecode.geometry.isosurface import voxel_surface
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.splatting import splat
from shapecode.geometry.voxelisation import filled
from shapecode.representations import rasterise_mesh
from shapecode.support.types import Array, Settings

SPLATTED_POINTS = 2048
THINNING = 96  # cells along a side; one point in each evens out a scan's density
BACKGROUND_TOLERANCE = 6  # grey levels, for JPEG's noise


def prepare(given: Given, rotation: Array, rasters: dict[str, Settings]) -> dict[str, Array]:
    """The shape in each of `rasters`. One that it does not come in is made from its surface."""
    own = {}
    if given.kind in rasters:
        own[given.kind] = FITTERS[given.kind](given.data, rotation, rasters[given.kind])
    if others := {name: settings for name, settings in rasters.items() if name not in own}:
        own |= rasterise_mesh(to_frame(surface_of(given), rotation), others)
    return own


def surface_of(given: Given) -> Mesh:
    if given.kind == "views":
        raise given.refusal("views have no surface, so they can only be read as views")
    if given.kind == "points":
        return splat(np.unique(thinned(_framed(given.data), SPLATTED_POINTS), axis=0))
    return voxel_surface(given.data) if given.kind == "voxels" else given.data


def thinned(framed: Array, count: int) -> Array:
    """`count` points in random order, some of them repeated if there are too few."""
    points = np.random.default_rng(0).permutation(framed)
    if len(points) > count:
        cells = (points * THINNING).astype(np.int64) @ [THINNING**2 * 4, THINNING * 2, 1]
        later = np.ones(len(points), bool)
        later[np.unique(cells, return_index=True)[1]] = False
        points = points[np.argsort(later, kind="stable")]
    return np.resize(points, (count, 3))


def _framed(points: Array) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    # A stored raster falls a little short of its frame's sides, and must stay as it is.
    if np.abs(points).max() <= 0.5 and (high - low).max() > 0.9 and np.abs(low + high).max() < 0.1:
        return points
    return boxed(points, points)


def _fit_points(points: Array, rotation: Array, settings: Settings) -> Array:
    return thinned(_framed(points) @ rotation.T, settings["count"]).astype(np.float32)


def _fit_voxels(grid: Array, rotation: Array, settings: Settings) -> Array:
    if not np.isin(rotation, (-1, 0, 1)).all():
        return rasterise_mesh(to_frame(voxel_surface(grid), rotation), {"voxels": settings})[
            "voxels"
        ]
    side, axes = settings["resolution"], np.abs(rotation).argmax(axis=1)
    grid = np.flip(grid.transpose(axes), tuple(np.flatnonzero(rotation[range(3), axes] < 0)))
    used = [np.flatnonzero(grid.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    longest = max(cells[-1] + 1 - cells[0] for cells in used)
    for axis, cells in enumerate(used):
        # A new cell is occupied if any old one under it is, as with a surface that touches it.
        start = (cells[0] + cells[-1] + 1 - longest) // 2
        edges = start + np.arange(side + 1) * longest / side
        spans = zip(np.floor(edges[:-1]).clip(0), np.ceil(edges[1:]).clip(0), strict=True)
        grid = np.moveaxis(grid, axis, 0)
        grid = np.stack([grid[int(low) : int(high)].any(axis=0) for low, high in spans], axis)
    return filled(grid)


def _fit_views(views: list[Array], rotation: Array, settings: Settings) -> Array:
    fitted, size = [], (settings["size"], settings["size"])
    for view in views:
        if background := np.median(view[[0, 0, -1, -1], [0, -1, 0, -1]]):
            view = view * (np.abs(view - background) > BACKGROUND_TOLERANCE)
        fitted.append(np.asarray(ImageOps.pad(Image.fromarray(view), size, Image.Resampling.BOX)))
    return np.stack(fitted)


FITTERS: dict[str, Callable[[Any, Array, Settings], Array]] = {
    "points": _fit_points,
    "voxels": _fit_voxels,
    "views": _fit_views,
}
