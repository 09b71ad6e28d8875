"""Wind every triangle so that its normal points out, whatever the file did."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from shapecode.geometry.mesh import area_vectors
from shapecode.support.types import Array

AGREE, DISAGREE = 1, 2


def outward_faces(vertices: Array, faces: Array) -> Array:
    """Neighbours are made to agree, and then each patch to enclose a positive volume."""
    patch, reversed_ = _patches(faces)
    triangles = vertices[faces]
    normals = area_vectors(triangles) * np.where(reversed_, -1, 1)[:, None]
    areas, middles = np.linalg.norm(normals, axis=1), triangles.mean(axis=1)
    volumes = ((middles - np.average(middles, axis=0, weights=areas)) * normals).sum(axis=1)
    reversed_ ^= np.bincount(patch, volumes)[patch] < 0
    return np.where(reversed_[:, None], faces[:, ::-1], faces)


def _patches(faces: Array) -> tuple[Array, Array]:
    """Each face's patch, and whether it must be reversed to agree with that patch."""
    count = len(faces)
    starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * (faces.max() + 1) + np.maximum(starts, ends)
    order = np.argsort(keys)
    _, first, uses = np.unique(keys[order], return_index=True, return_counts=True)
    a, b = order[first[uses == 2]], order[first[uses == 2] + 1]
    kinds = np.where(starts[a] == starts[b], DISAGREE, AGREE)
    # A tree holds no contradiction, even on a surface with one side.
    tree = minimum_spanning_tree(coo_array((kinds, (a // 3, b // 3)), (count, count))).tocoo()
    # Face f is node f as it stands and node f + count reversed.
    crossing = count * (tree.data == DISAGREE)
    links = (
        np.r_[tree.row, tree.row + count],
        np.r_[tree.col + crossing, tree.col + count - crossing],
    )
    cover = coo_array((np.ones(2 * tree.nnz), links), (2 * count, 2 * count))
    sides = connected_components(cover, directed=False)[1].reshape(2, count)
    return sides.min(axis=0), sides[0] > sides[1]
