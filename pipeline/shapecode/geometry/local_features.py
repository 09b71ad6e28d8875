"""What a surface looks like around each of its samples, at several scales."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapecode.support.types import Array

SCALES = (0.025, 0.05, 0.1, 0.2)  # in the frame, where a shape's longest side is 1
NEIGHBOURS = 8
SOURCES = 48
SPREADING_STEPS = 12
POSE_FREE = 4 + 5 * len(SCALES)  # the leading features, which turning the shape does not change
FEATURES = POSE_FREE + 4 + 9 * len(SCALES)


class LocalFeatures(NamedTuple):
    values: Array  # (N, FEATURES)
    walk: csr_array  # (N, N): each row averages a point's neighbours

    def spread(self, values: Array, steps: int = SPREADING_STEPS) -> Array:
        for _ in range(steps):
            values = self.walk @ values
        return values

    def with_image_embeddings(self, points: Array, image_embeddings: Array) -> "LocalFeatures":
        """Led by more features (M, L), which are known only at the first M points."""
        nearest = KDTree(points[: len(image_embeddings)]).query(points)[1]
        return self._replace(
            values=np.hstack([image_embeddings[nearest], self.values], dtype=np.float32)
        )

    @property
    def with_surroundings(self) -> Array:
        """(N, 2, FEATURES): a point's own, and their mean along the surface around it."""
        return np.stack([self.values, self.spread(self.values)], axis=1)


def local_features(points: Array) -> LocalFeatures:
    """For a cloud (N, 3) in the frame, in random order."""
    squared = cdist(points, points, "sqeuclidean").astype(np.float32)
    near = np.argpartition(squared, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    rows = np.repeat(np.arange(len(points)), NEIGHBOURS)
    links = csr_array((np.sqrt(squared[rows, near.ravel()]) + 1e-9, (rows, near.ravel())))
    links.resize(squared.shape)
    walk = csr_array((np.full(len(rows), 1 / NEIGHBOURS), (rows, near.ravel())), squared.shape)
    from_centre = np.linalg.norm(points - points.mean(axis=0), axis=1)
    free = [_remoteness(links, squared), from_centre / max(from_centre.mean(), 1e-9)]
    posed = [points, np.hypot(points[:, 0], points[:, 2])]
    for scale in SCALES:
        shape, directions = _neighbourhood(points, squared, scale)
        free.append(shape)
        posed.append(directions)
    return LocalFeatures(np.column_stack(free + posed).astype(np.float32), walk.astype(np.float32))


def _neighbourhood(points: Array, squared: Array, scale: float) -> tuple[Array, Array]:
    """Moments under a Gaussian: its spreads, mass and lopsidedness, then which way they point."""
    products = (points[:, :, None] * points[:, None]).reshape(-1, 9)
    moments = np.column_stack([np.ones(len(points)), points, products]).astype(np.float32)
    sums = (np.exp(np.maximum(squared / np.float32(-2 * scale**2), -30)) @ moments).astype(float)
    mean, second = sums[:, 1:4] / sums[:, :1], sums[:, 4:].reshape(-1, 3, 3) / sums[:, :1, None]
    variances, axes = np.linalg.eigh(second - mean[:, :, None] * mean[:, None])
    offset = (mean - points) / scale
    spreads, mass = np.sqrt(variances.clip(0)) / scale, np.log(sums[:, 0] / len(points))
    return (
        np.column_stack([spreads, mass, np.linalg.norm(offset, axis=1)]),
        np.column_stack([offset, axes[:, :, 0] ** 2, axes[:, :, 2] ** 2]),
    )


def _remoteness(links: csr_array, squared: Array) -> Array:
    """Mean and greatest distance along the surface, which are high at the tips of limbs."""
    # A tree over some of the points joins up pieces that the neighbour links leave apart.
    hubs = len(squared) // 8
    tree = csr_array(minimum_spanning_tree(np.sqrt(squared[:hubs, :hubs])))
    tree.resize(squared.shape)
    distances = dijkstra(links.maximum(tree), directed=False, indices=np.arange(SOURCES))
    finite = np.isfinite(distances)
    distances[~finite] = distances[finite].max()
    mean, most = distances.mean(axis=0), distances.max(axis=0)
    rank = (mean - mean.min()) / max(np.ptp(mean), 1e-9)
    return np.column_stack([rank, mean / max(mean.mean(), 1e-9), most / max(most.max(), 1e-9)])
