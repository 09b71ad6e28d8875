"""Triangles between the points of a cloud, which needs no normals and may be open.

Each point proposes the triangles of its Voronoi cell within its tangent plane, as in Boltcheva
and Lévy 2017. Those that most of their corners propose are taken first.
"""

import numba
import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import cg
from scipy.spatial import KDTree

from shapecode.geometry.mesh import Mesh, unit_normals
from shapecode.geometry.sampling import sample_surface
from shapecode.geometry.shading import sightings
from shapecode.support.types import Array

MOST_VERTICES, KEPT_SHARE = 8000, 0.75  # thinning a little makes a random sample far more even
NEIGHBOURS, PLANE_POINTS = 16, 9
SHELL_SAMPLES = 32_000
VOTE_WEIGHT = 0.02


def cloud_mesh(points: Array, usable: Array | None = None) -> Mesh:
    """Its vertices are all the points. Its faces use an even choice of the `usable` rows."""
    rows = np.arange(len(points)) if usable is None else usable
    rows = rows[np.unique(points[rows], axis=0, return_index=True)[1]]
    cloud = points[rows] - points[rows].mean(axis=0)
    cloud /= np.abs(cloud).max()
    count = min(MOST_VERTICES, int(KEPT_SHARE * len(cloud)))
    chosen = _spread(np.ascontiguousarray(cloud.T, np.float32), count)
    places, normals = _planes(cloud[chosen], cloud)
    near = KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:]
    faces, votes = np.unique(np.sort(_proposals(places, normals, near)), axis=0, return_counts=True)
    normals = _outward(places, normals, near, places[faces[votes > 1]])
    facing = (unit_normals(places[faces]) * normals[faces].mean(axis=1)).sum(axis=1)
    faces = np.where(facing[:, None] < 0, faces[:, ::-1], faces)
    faces = _without_overlaps(faces[np.argsort(-votes - np.abs(facing))])
    return Mesh(points, rows[chosen][faces], np.arange(len(faces)))


def outer_skin(mesh: Mesh) -> Mesh:
    """One surface over shells that touch or overlap, from what shows of them."""
    points = sample_surface(mesh.triangles, SHELL_SAMPLES, np.random.default_rng(0))[0]
    return cloud_mesh(points[sightings(points, mesh.triangles)[1].sum(axis=0) > 1])


def _planes(places: Array, cloud: Array) -> tuple[Array, Array]:
    """Each place moved onto the plane of the points about it, which evens out noise; its normal."""
    around = cloud[KDTree(cloud).query(places, PLANE_POINTS * len(cloud) // len(places))[1]]
    means = around.mean(axis=1)
    around -= means[:, None]
    normals = np.linalg.eigh(around.swapaxes(1, 2) @ around)[1][..., 0]
    heights = ((places - means) * normals).sum(axis=1, keepdims=True)
    jitter = 1e-6 * np.random.default_rng(0).normal(size=places.shape)  # settles ties on a grid
    return places - heights * normals + jitter, np.ascontiguousarray(normals)


def _outward(places: Array, normals: Array, near: Array, triangles: Array) -> Array:
    """Normals that face where their points are seen from, and agree with their neighbours'."""
    directions, seen = sightings(places, triangles)
    votes = (seen * (directions @ normals.T)).mean(axis=0)
    here, there = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
    steps = places[there] - places[here]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    # Mirrored across the step, a normal matches its neighbour's even round a sharp bend.
    mirrored = normals[here] - 2 * (normals[here] * steps).sum(axis=1, keepdims=True) * steps
    level = 1 - (normals[here] * steps).sum(axis=1) ** 2
    links = csr_array(((mirrored * normals[there]).sum(axis=1) ** 5 * level, (here, there)))
    links.resize(len(near), len(near))
    links = (links + links.T) / NEIGHBOURS
    signs = cg(diags_array(abs(links).sum(axis=1) + VOTE_WEIGHT) - links, votes, maxiter=300)[0]
    return np.where(signs[:, None] < 0, -normals, normals)


def _without_overlaps(faces: Array) -> Array:
    """The faces, in order, that use no edge the same way round as an earlier one."""
    used, kept = set[tuple[int, int]](), []
    for a, b, c in faces.tolist():
        if used.isdisjoint(edges := ((a, b), (b, c), (c, a))):
            used.update(edges)
            kept.append((a, b, c))
    return np.array(kept)


@numba.njit(cache=True, fastmath=True)
def _spread(columns: Array, count: int) -> Array:
    """Farthest points of (3, N)."""
    x, y, z = columns[0], columns[1], columns[2]
    chosen, squares = np.zeros(count, np.int64), np.full(len(x), 1e9, np.float32)
    for at in range(1, count):
        a, b, c = x[chosen[at - 1]], y[chosen[at - 1]], z[chosen[at - 1]]
        for row in range(len(x)):
            u, v, w = x[row] - a, y[row] - b, z[row] - c
            squares[row] = min(squares[row], u * u + v * v + w * w)
        chosen[at] = squares.argmax()
    return chosen


@numba.njit(cache=True)
def _proposals(places: Array, normals: Array, near: Array) -> Array:
    """A point and two neighbours, wherever no other is nearer to the corner of their cells."""
    faces = []
    for point in range(len(places)):
        steps = places[near[point]] - places[point]
        halves, normal = (steps * steps).sum(axis=1) / 2, normals[point]
        east = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
        east /= np.sqrt((east * east).sum())
        u, v = (steps * east).sum(axis=1), (steps * np.cross(normal, east)).sum(axis=1)
        for a in range(len(u)):
            for b in range(a):
                cross = u[a] * v[b] - u[b] * v[a] + 1e-300
                x = (halves[a] * v[b] - halves[b] * v[a]) / cross
                y = (halves[b] * u[a] - halves[a] * u[b]) / cross
                free = x * x + y * y < 2 * halves[-1]
                for c in range(len(u)):
                    free = free and (c in (a, b) or x * u[c] + y * v[c] <= halves[c])
                if free:
                    faces.append((point, near[point, a], near[point, b]))
    return np.array(faces).reshape(-1, 3) if faces else np.empty((0, 3), np.int64)
