"""Shortest paths on a surface, in memory linear in its size."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numba
import numpy as np

from shapecode.support.types import Array

GUIDES = 16


class Graph(NamedTuple):
    """Vertex v's neighbours, and their distances, lie at starts[v]:starts[v + 1]."""

    starts: Array
    neighbours: Array
    lengths: Array

    @classmethod
    def of_edges(cls, vertices: Array, faces: Array) -> "Graph":
        """The mesh's own edges. Paths along them are about 5% too long."""
        return cls._build(len(vertices), *_edges(vertices, faces))

    @classmethod
    def with_shortcuts(cls, vertices: Array, faces: Array) -> "Graph":
        """Adds the straight way across each two adjoining triangles, for about 1%."""
        both = zip(_edges(vertices, faces), _shortcuts(vertices, faces), strict=True)
        return cls._build(len(vertices), *map(np.concatenate, both))

    @classmethod
    def _build(cls, count: int, ends: Array, lengths: Array) -> "Graph":
        ends, lengths = np.vstack([ends, ends[:, ::-1]]), np.tile(lengths, 2)
        order = np.argsort(lengths, kind="stable")
        keys, shortest = np.unique((ends @ [count, 1])[order], return_index=True)
        starts = np.searchsorted(keys, count * np.arange(count + 1))
        return cls(starts, keys % count, lengths[order[shortest]])

    def distances(self, sources: Array | list[int]) -> Array:
        """From each source to every vertex: (sources, V)."""
        rows = np.full((len(sources), len(self.starts) - 1), np.inf)
        for row, source in zip(rows, sources, strict=True):
            _relax(*self, int(source), row)
        return rows

    def farthest_points(self, *firsts: int) -> Iterator[tuple[int, float]]:
        """`firsts`, then each vertex that is farthest from those before it, with that distance."""
        nearest, given = np.full(len(self.starts) - 1, np.inf), map(int, firsts)
        while nearest[vertex := next(given, int(nearest.argmax()))] > 0:
            yield vertex, float(nearest[vertex])
            _relax(*self, vertex, nearest)

    def spread(self, firsts: Iterable[int], count: int) -> Array:
        """The first `count` farthest points, or every vertex if there are fewer."""
        return np.array([vertex for vertex, _ in islice(self.farthest_points(*firsts), count)])

    def between(self, sources: Array, targets: Array) -> Array:
        """The exact length of the shortest path from each source to its own target."""
        guides = np.ascontiguousarray(self.distances(self.spread([0], GUIDES)).T)
        return _search(*self, guides, sources, targets)


def _half_edges(faces: Array) -> Array:
    """Rows of (lower end, higher end, opposite corner)."""
    turns = faces[:, [0, 1, 2, 1, 2, 0, 2, 0, 1]].reshape(-1, 3)
    return np.column_stack([np.sort(turns[:, :2], axis=1), turns[:, 2]])


def _edges(vertices: Array, faces: Array) -> tuple[Array, Array]:
    ends = _half_edges(faces)[:, :2]
    return ends, np.linalg.norm(vertices[ends[:, 0]] - vertices[ends[:, 1]], axis=1)


def _shortcuts(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Unfold the triangles on each edge, and join their far corners if the line stays inside."""
    halves = _half_edges(faces)
    halves = halves[np.lexsort(halves.T[::-1])]
    start, end, corner = vertices[halves.T]
    span = np.linalg.norm(end - start, axis=1)
    along = ((corner - start) * (end - start)).sum(axis=1) / span
    height = np.linalg.norm(np.cross(corner - start, end - start), axis=1) / span
    a = np.flatnonzero((halves[1:, :2] == halves[:-1, :2]).all(axis=1))
    b = a + 1
    crossing, rise = along[a] * height[b] + along[b] * height[a], height[a] + height[b]
    inside = (crossing > 0) & (crossing < span[a] * rise)
    ends = np.column_stack([halves[a, 2], halves[b, 2]])
    return ends[inside], np.hypot(along[a] - along[b], rise)[inside]


def boundary_edges(faces: Array) -> Array:
    """The edges (E, 2) that only one triangle has."""
    count = faces.max() + 1
    keys, uses = np.unique(_half_edges(faces)[:, :2] @ [count, 1], return_counts=True)
    return np.column_stack(np.divmod(keys[uses == 1], count))


@numba.njit(cache=True)
def _relax(starts: Array, neighbours: Array, lengths: Array, source: int, best: Array) -> None:
    """Dijkstra's search, which lowers `best` and goes no further than it can do so."""
    best[source] = 0.0
    heap = [(0.0, source)]
    while heap:
        distance, vertex = heapq.heappop(heap)
        if distance == best[vertex]:
            for edge in range(starts[vertex], starts[vertex + 1]):
                other, further = neighbours[edge], distance + lengths[edge]
                if further < best[other]:
                    best[other] = further
                    heapq.heappush(heap, (further, other))


@numba.njit(cache=True)
def _search(
    starts: Array, neighbours: Array, lengths: Array, guides: Array, sources: Array, targets: Array
) -> Array:
    """A* search. By the triangle inequality, |g(v, guide) - g(target, guide)| never overshoots."""
    found = np.full(len(sources), np.inf)
    best = np.empty(len(guides))
    for pair in range(len(sources)):
        target = targets[pair]
        best[:] = np.inf
        best[sources[pair]] = 0.0
        heap = [(0.0, 0.0, sources[pair])]
        while heap:
            _, distance, vertex = heapq.heappop(heap)
            if vertex == target:
                found[pair] = distance
                break
            if distance > best[vertex]:
                continue
            for edge in range(starts[vertex], starts[vertex + 1]):
                other, further = neighbours[edge], distance + lengths[edge]
                if further < best[other]:
                    best[other], left = further, 0.0
                    for guide in range(guides.shape[1]):
                        left = max(left, abs(guides[other, guide] - guides[target, guide]))
                    heapq.heappush(heap, (further + left, further, other))
    return found
