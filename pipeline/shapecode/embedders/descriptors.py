"""Hand-made descriptors that need no pose: two histograms of a surface's points, and Shape-DNA."""

import numba
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from shapecode.embedders.normalised import Normalised
from shapecode.geometry.geodesics import boundary_edges
from shapecode.geometry.mesh import Mesh, triangle_areas
from shapecode.geometry.spectrum import eigenpairs
from shapecode.geometry.surface import Surface, pieces_by_faces
from shapecode.support.types import Array

PARTNERS = 64
DISTANCES, ANGLES, FARTHEST = 16, 4, 3.2
CELLS, REACHES = 7, (1.9, 1.2, 0.9)  # along the longest, middle and shortest axis


def histograms(surface: Normalised) -> Array:
    """Side by side, each as the square roots of its shares."""
    pairs = _pairs(np.ascontiguousarray(surface.points), np.ascontiguousarray(surface.normals))
    counts = (pairs.ravel(), _mass(np.abs(surface.points @ surface.axes.T)).ravel())
    return np.concatenate([np.sqrt(one / one.sum()) for one in counts])


@numba.njit(cache=True)
def _pairs(points: Array, normals: Array) -> Array:
    """Pairs by their distance |d|, by |n₁·d| / |d| and by |n₁·n₂|, shared between near bins."""
    counts = np.zeros((DISTANCES + 1, ANGLES + 1, ANGLES + 1))
    for first in range(len(points)):
        for step in range(PARTNERS):
            second, square, along, facing = (first + 1 + step) % len(points), 1e-18, 0.0, 0.0
            for axis in range(3):
                offset = points[first, axis] - points[second, axis]
                square += offset * offset
                along += offset * normals[first, axis]
                facing += normals[first, axis] * normals[second, axis]
            x = min(np.sqrt(square) / FARTHEST, 1.0) * (DISTANCES - 1)
            y = min(abs(along) / np.sqrt(square), 1.0) * (ANGLES - 1)
            z = min(abs(facing), 1.0) * (ANGLES - 1)
            for i in (int(x), int(x) + 1):
                for j in (int(y), int(y) + 1):
                    for k in (int(z), int(z) + 1):
                        counts[i, j, k] += (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
    return counts[:DISTANCES, :ANGLES, :ANGLES]


def _mass(folded: Array) -> Array:
    """Points (N, 3) of one octant in a grid, each spread as a Gaussian of half a cell."""
    cells = (folded / REACHES).clip(max=1.2) * (CELLS - 1)
    x, y, z = np.exp(-2 * (cells.T[..., None] - np.arange(CELLS)) ** 2)
    return (x[:, :, None] * y[:, None]).reshape(len(folded), -1).T @ z


FEWEST_FACES, MOST_FACES = 1000, 500_000
ONE_PIECE, OPEN_EDGES = 0.95, 0.02  # shares of the area, and of the faces
COARSE_VERTICES = 800
NEAR, SCATTER = 1e-3, np.array([1, 2**16, 2**32])  # a grid's cell, over √area; one number a cell


def shape_dna(mesh: Mesh, count: int) -> Array | None:
    """log(λ × area) for the first `count` eigenvalues after 0. None unless the mesh is one
    nearly closed piece, as on any other they tell of its seams and not of its shape."""
    if not FEWEST_FACES <= len(mesh.faces) <= MOST_FACES or _is_in_pieces(mesh):
        return None
    surface = Surface.of(mesh)
    is_open = len(boundary_edges(surface.faces)) > OPEN_EDGES * len(surface.faces)
    if surface.kept_share < ONE_PIECE or is_open or len(surface.faces) < FEWEST_FACES:
        return None
    vertices, faces = _coarse(surface)
    if len(vertices) < 4 * count:
        return None
    vertices = vertices / np.sqrt(triangle_areas(vertices[faces]).sum())
    try:
        return np.log(eigenpairs(vertices, faces, count + 1)[0][1:].clip(1e-3))
    except RuntimeError:  # the solvers', on a surface that has collapsed
        return None


def _is_in_pieces(mesh: Mesh) -> bool:
    """Even with near vertices joined. Most meshes are, and this is quicker than sewing them."""
    cells = np.floor((mesh.vertices - mesh.bounds[0]) / (NEAR * np.sqrt(mesh.area))) @ SCATTER
    faces = np.unique(cells, return_inverse=True)[1][mesh.faces]
    piece = pieces_by_faces(len(cells), faces)[faces[:, 0]]
    return bool(np.bincount(piece, mesh.face_areas).max() < ONE_PIECE * mesh.area)


def _coarse(surface: Surface) -> tuple[Array, Array]:
    """Evenly spread vertices, with a triangle wherever three of their cells meet."""
    graph = surface.edges
    edges = csr_array((graph.lengths, graph.neighbours, graph.starts))
    seeds = graph.spread([surface.outermost], COARSE_VERTICES)
    nearest = dijkstra(edges, indices=seeds, min_only=True, return_predecessors=True)[2]
    faces = np.sort(nearest[surface.faces], axis=1)
    faces = np.unique(faces[(np.diff(faces, axis=1) > 0).all(axis=1)], axis=0)
    used, corners = np.unique(faces, return_inverse=True)
    return surface.vertices[used], corners.reshape(-1, 3)
