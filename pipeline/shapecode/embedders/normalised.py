"""Any shape with a surface, in the one form that the codes with no training read."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.axes import canonical_axes, local_planes
from shapecode.geometry.downsampling import thinned
from shapecode.geometry.mesh import unit_normals
from shapecode.shape import SAMPLES, MeshShape, Shape
from shapecode.support.types import Array

DRAWN_POINTS, AXES_POINTS = 16_384, 1024
SPLAT_SIZE = 1.6  # in standard deviations of a point's neighbours
_ANGLES = np.arange(6) * np.pi / 3
HEXAGON, FAN = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)], [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]]


class Normalised(NamedTuple):
    """A surface that is centred and scaled to a mean squared radius of 1, but not turned."""

    triangles: Array  # (F, 3, 3)
    face_normals: Array
    points: Array  # (N, 3), in random order
    normals: Array  # from each point's neighbours, so that a mesh and its cloud get the same
    axes: Array
    grain: float  # the size of bumps that come from points or voxels, not from the shape


def normalise(shape: Shape) -> Normalised:
    """A mesh, cloud or grid in one form: triangles to draw, points to measure, and its axes."""
    if shape.cloud is not None:
        cloud = distinct_points(shape.cloud, DRAWN_POINTS)
        cloud = standardise(cloud, cloud[:SAMPLES])
        triangles, points, faces = splats(cloud), cloud[:SAMPLES], None
        grain = float(np.median(KDTree(cloud).query(points, [min(4, len(cloud))])[0]))
    else:
        (points, _, faces), grain = shape.samples, 0.0
        triangles, points = (
            standardise(shape.surface.triangles, points),
            standardise(points, points),
        )
    face_normals = unit_normals(triangles)
    normals = guides = local_planes(points)[2][..., 0]
    if isinstance(shape, MeshShape):
        guides = face_normals[faces]
    elif faces is not None:
        grain = 0.7 * float(
            np.linalg.norm(triangles[faces, 0] - triangles[faces, 1], axis=1).mean()
        )
    axes = canonical_axes(points[:AXES_POINTS], guides[:AXES_POINTS])
    return Normalised(triangles, face_normals, points, normals, axes, grain)


def distinct_points(cloud: Array, most: int) -> Array:
    """At most `most` of the points (N, 3), evenly spread and in random order."""
    cloud = thinned(cloud, min(len(cloud), most)).astype(float)
    return cloud[np.sort(np.unique(cloud, axis=0, return_index=True)[1])]


def standardise(array: Array, points: Array) -> Array:
    """`array` (..., 3), moved as gives `points` (N, 3) mean 0 and mean squared radius 1."""
    centre = points.mean(axis=0)
    return (array - centre) / np.sqrt(np.square(points - centre).sum(axis=1).mean())


def splats(cloud: Array) -> Array:
    """Triangles (4 N, 3, 3): on each point an ellipse, which is narrow on a thin part."""
    means, deviations, axes = local_planes(cloud)
    usual, normals = np.median(deviations[:, 2]), axes[..., 0]
    radii = SPLAT_SIZE * deviations[:, 1:].clip(0.1 * usual, 1.5 * usual)
    centres = cloud - ((cloud - means) * normals).sum(axis=1, keepdims=True) * normals
    corners = centres[:, None] + HEXAGON @ (axes[..., 1:] * radii[:, None]).swapaxes(1, 2)
    return corners[:, FAN].reshape(-1, 3, 3)
