"""Whether the shapes of a collection share a pose, and if so whether Y or Z is up."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError

from shapecode.geometry.alignment import COMPARED_POINTS, standardised
from shapecode.geometry.axes import canonical_axes
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.neighbours import chamfer_table
from shapecode.geometry.sampling import sample_surface
from shapecode.shape import SAMPLES
from shapecode.support.types import Array

LEAST_SHAPES, MANY_SHAPES = 8, 24


HARMLESS = 1.1


HELPFUL = 0.8, 0.92  # for those two counts: own axes make a few unlike shapes alike in any case


def are_mixed(samples: list[tuple[Array, Array]]) -> bool:
    """`samples` has each shape's points and normals.

    Poses are mixed if random quarter turns leave the shapes about as near to their likest peers,
    and their own axes bring them nearer.
    """
    samples = [one for one in samples if len(one[0]) >= COMPARED_POINTS]
    if len(samples) < LEAST_SHAPES:
        return False
    clouds = standardised(np.stack([points[:COMPARED_POINTS] for points, _ in samples]))
    turns = np.random.default_rng(0).choice(AXIS_ROTATIONS, len(clouds))
    own = np.stack([canonical_axes(*one).T for one in samples])
    stored, turned, posed = (_to_likest(one) for one in (clouds, clouds @ turns, clouds @ own))
    return bool(turned < HARMLESS * stored and posed < HELPFUL[len(clouds) >= MANY_SHAPES] * stored)


def _to_likest(clouds: Array) -> float:
    gaps = chamfer_table(clouds, clouds)
    np.fill_diagonal(gaps, np.inf)
    return float(gaps.min(axis=1).mean())


FOOT = 0.04  # the share of a shape's height that counts as touching the ground


UPS = {"y": 1, "z": 2}


def likelier_up(framed: list[Mesh]) -> str:
    """Things rest on a wide base, and their top differs from their bottom."""
    clouds = [
        sample_surface(mesh.triangles, SAMPLES, np.random.default_rng(0))[0] for mesh in framed
    ]
    votes = sum(np.sign(_fitness(cloud, UPS["z"]) - _fitness(cloud, UPS["y"])) for cloud in clouds)
    return "z" if votes > 0 else "y"


def _fitness(cloud: Array, axis: int) -> float:
    heights, plan = cloud[:, axis], np.delete(cloud, axis, axis=1)
    base = _area(plan[heights <= heights.min() + FOOT * np.ptp(heights)]) / max(_area(plan), 1e-9)
    flipped = cloud * np.where(np.arange(3) == axis, -1, 1)
    # Less the gap that sampling alone leaves, and against the height, or flat shapes would tip.
    tree = KDTree(cloud)
    unlike = tree.query(flipped)[0].mean() - tree.query(cloud, 2)[0][:, 1].mean()
    return float((base + 0.1) * (max(unlike, 0) + 0.002) / (np.ptp(heights) + 0.1))


def _area(points: Array) -> float:
    try:
        return float(ConvexHull(points).volume)
    except QhullError:  # too few points, or all on a line
        return 0.0
