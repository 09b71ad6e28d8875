"""The one validator: every parser's polygons become a clean triangle mesh here, or are refused."""

import mapbox_earcut
import numpy as np

from shapecode.geometry.mesh import Mesh, area_vectors
from shapecode.io.polygons import (
    FormatError,
    Polygons,
    check_corner_count,
    ranges,
    run_starts,
)
from shapecode.support.types import Array

MAX_COORDINATE = 1e50
# Against the square of its longest side, a smaller area is rounding noise.
FLAT_TRIANGLE = 1e-12
MOST_LOST = 0.001  # of the vertices; a scan may have so many that are not finite
FACES_PER_BLOCK = 4096  # what fits in the cache


def validated(polygons: Polygons) -> Mesh:
    """Keep every vertex. Drop faces that have no area, repeat another, or have a lost vertex."""
    vertices, corners, sizes, *_ = polygons
    check_corner_count(len(corners))
    if not (sizes >= 3).any():
        raise FormatError("no faces")
    if not 0 <= corners.min() <= corners.max() < len(vertices):
        outside = corners[(corners < 0) | (corners >= len(vertices))]
        one_based = corners.min() == 1 and corners.max() == len(vertices)
        raise FormatError(
            f"vertex index {outside[0]} is out of range ({len(vertices)} vertices)"
            + ("; the indices seem to count from 1, not 0" if one_based else "")
        )
    vertices, lost = _finite(vertices, corners)
    faces, source = triangulate(vertices, corners, sizes)
    blocks = np.array_split(faces, len(faces) // FACES_PER_BLOCK + 1)
    columns = np.ascontiguousarray(vertices.T)
    areas = np.concatenate([_areas(columns, block) for block in blocks])
    keep, hashes = areas > 0, _position_hashes(vertices)
    holes = np.zeros(len(sizes), bool)
    if lost is not None:
        holes[np.repeat(np.arange(len(sizes)), sizes)[lost[corners]]] = True
        keep &= ~holes[source]
    # Polygons are compared before triangles, as a back face may be cut along another diagonal.
    if (sizes > 3).any():
        totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes[corners])])
        starts = run_starts(sizes)
        keep &= _first_of_its_kind(totals[starts + sizes] - totals[starts])[source]
    first, second, third = hashes.take(faces).T
    keep[keep] = _first_of_its_kind((first + second + third)[keep])
    if not keep.any():
        raise FormatError("no surface: every face has zero area")
    mesh = Mesh(vertices, faces.compress(keep, axis=0), source[keep], int(holes.sum()), polygons.up)
    return mesh.with_face_areas(areas[keep])


def _finite(vertices: Array, corners: Array) -> tuple[Array, Array | None]:
    """The vertices, and which were not finite. Those keep their numbers, at a sound corner."""
    if -MAX_COORDINATE < vertices.min() <= vertices.max() < MAX_COORDINATE:
        return vertices, None
    wild = ~(np.abs(vertices).max(axis=1) < MAX_COORDINATE)
    used = np.unique(corners[wild[corners]])
    if len(used) > MOST_LOST * len(np.unique(corners)):
        raise FormatError(f"vertex {used[0] + 1} is NaN, infinite or beyond {MAX_COORDINATE:g}")
    return np.where(wild[:, None], vertices[corners[~wild[corners]][0]], vertices), wild


def _areas(columns: Array, faces: Array) -> Array:
    """0 where the area is only rounding noise."""
    a, b, c = (columns.take(corner, axis=1) for corner in faces.T)
    u, v, w = b - a, c - a, c - b
    normal = u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]]
    uu, vv, ww, nn = (np.einsum("xf,xf->f", each, each) for each in (u, v, w, normal))
    areas = np.sqrt(nn) / 2
    return areas * (areas > FLAT_TRIANGLE * np.maximum(np.maximum(uu, vv), ww))


def _position_hashes(vertices: Array) -> Array:
    """A 64-bit hash (splitmix64) of each position. A face's sum of them ignores corner order."""
    state = np.zeros(len(vertices), np.uint64)
    for bits in (vertices + 0.0).view(np.uint64).T:
        state += bits + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> 27)) * np.uint64(0x94D049BB133111EB)
        state ^= state >> 31
    return state


def _first_of_its_kind(keys: Array) -> Array:
    first = np.zeros(len(keys), bool)
    order = np.argsort(keys)  # not np.unique, whose stable sort is five times slower
    changes = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
    first[np.minimum.reduceat(order, changes) if len(keys) else []] = True
    return first


def triangulate(vertices: Array, corners: Array, sizes: Array) -> tuple[Array, Array]:
    """Triangles (F, 3) in the polygons' order and winding, and the polygon of each."""
    if (sizes == 3).all():
        return corners.reshape(-1, 3), np.arange(len(sizes))
    starts, counts = run_starts(sizes), np.maximum(sizes - 2, 0)
    source = np.repeat(np.arange(len(sizes)), counts)
    second = ranges(starts + 1, counts)
    faces = corners[np.stack([starts[source], second, second + 1], axis=1)]
    fan_normals = area_vectors(vertices[faces])
    normals = np.zeros((len(sizes), 3))
    np.add.at(normals, source, fan_normals)
    # A fan covers its polygon exactly unless one of its triangles is turned over.
    turned = (fan_normals * normals[source]).sum(axis=1) < 0
    first_face = run_starts(counts)
    for polygon in np.unique(source[turned]):
        ring = corners[starts[polygon] :][: sizes[polygon]]
        ears = ring[_clip_ears(vertices[ring], normals[polygon])]
        slots = faces[first_face[polygon] :][: counts[polygon]]
        slots[:] = ring[0]  # slots left over have no area, and are dropped later
        slots[: len(ears)] = ears
    return faces, source


def _clip_ears(points: Array, normal: Array) -> Array:
    flat = np.ascontiguousarray(np.delete(points - points[0], np.abs(normal).argmax(), axis=1))
    ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    return np.where((area_vectors(points[ears]) @ normal < 0)[:, None], ears[:, ::-1], ears)
