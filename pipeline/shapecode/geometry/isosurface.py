"""The surface of a voxel grid, as a mesh in the frame."""

import numpy as np
from skimage.measure import marching_cubes

from shapecode.geometry.mesh import Mesh
from shapecode.support.types import Array


def voxel_surface(grid: Array) -> Mesh:
    """Closed and wound outwards. An empty grid gives an empty mesh."""
    if not grid.any():
        return Mesh(np.empty((0, 3)), np.empty((0, 3), int), np.empty(0, int))
    padded = np.pad(grid, 1).astype(np.float32)
    vertices, faces, *_ = marching_cubes(padded, 0.5, gradient_direction="ascent")
    return Mesh((vertices - 0.5) / len(grid) - 0.5, faces, np.arange(len(faces)))
