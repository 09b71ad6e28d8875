"""Voxels as small cubes, with gaps that show the grid."""

import numpy as np
from scipy.ndimage import binary_erosion

from shapecode.geometry.isosurface import voxel_surface
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.primitives import box
from shapecode.geometry.shading import shaded
from shapecode.support.types import Array

ORANGE = (0.96, 0.62, 0.28)


def draw(grid: Array) -> Array:
    """A picture (H, W, 3) of booleans (R, R, R)."""
    centres = (np.argwhere(grid & ~binary_erosion(grid, iterations=2)) + 0.5) / len(grid) - 0.5
    vertices, faces = box((0, 0, 0), np.full(3, 0.93 / len(grid)))
    return shaded((centres[:, None, None] + vertices[faces]).reshape(-1, 3, 3), ORANGE)


def mesh(grid: Array) -> Mesh:
    """The surface of booleans (R, R, R)."""
    return voxel_surface(grid)


def cells(grid: Array) -> Array:
    """The booleans (R, R, R) for the explorer."""
    return grid
