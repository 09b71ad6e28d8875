"""A user's voxels: booleans (X, Y, Z) of any size."""

from functools import partial

import numpy as np

from shapecode.geometry.frame import to_frame
from shapecode.geometry.isosurface import voxel_surface
from shapecode.geometry.voxelisation import filled, solid_voxels
from shapecode.io.writing import write_ply
from shapecode.representations import Writers
from shapecode.support.types import Array, Json


def fit(grid: Array, rotation: Array, settings: Json) -> Array:
    """Booleans (X, Y, Z), turned and resampled to the model's grid (R, R, R)."""
    if not np.isin(rotation, (-1, 0, 1)).all():
        return solid_voxels(
            to_frame(voxel_surface(grid), rotation).triangles, settings["resolution"]
        )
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


def writers(raster: Array, mark: str) -> Writers:
    """Writes the surface of booleans (R, R, R) as a PLY."""
    mesh = voxel_surface(raster)
    write = partial(write_ply, vertices=mesh.vertices, faces=mesh.faces, comments=[mark])
    return {".voxels.ply": write}
