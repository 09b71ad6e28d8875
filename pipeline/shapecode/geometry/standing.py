"""Whether a collection of aligned shapes has Y or Z up, from how its shapes would stand."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError

from shapecode.geometry.mesh import Mesh
from shapecode.geometry.sampling import sample_surface
from shapecode.support.types import Array

POINTS = 2048
FOOT = 0.04  # the share of a shape's height that counts as touching the ground
UPS = {"y": 1, "z": 2}


def likelier_up(framed: list[Mesh]) -> str:
    """Things rest on a wide base, and their top differs from their bottom."""
    clouds = [
        sample_surface(mesh.triangles, POINTS, np.random.default_rng(0))[0] for mesh in framed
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
