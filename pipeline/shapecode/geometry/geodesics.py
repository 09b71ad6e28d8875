"""Shortest paths on a surface, in memory linear in its size."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numba
import numpy as np

from shapecode.support.types import Array

GUIDES, BUCKETS = 16, 256
NO_OWNERS = np.empty(0, np.int64)


class Graph(NamedTuple):
    """Vertex v's neighbours, and their distances, lie at starts[v]:starts[v + 1]."""

    starts: Array
    neighbours: Array
    lengths: Array

    @classmethod
    def of_edges(cls, vertices: Array, faces: Array) -> "Graph":
        """The mesh's own edges. Paths along them are about 5% too long."""
        return cls(*_adjacency(len(vertices), *_edges(vertices, faces)))

    @classmethod
    def with_shortcuts(cls, vertices: Array, faces: Array) -> "Graph":
        """Adds the straight way across each two adjoining triangles, for about 1%."""
        both = zip(_edges(vertices, faces), _shortcuts(vertices, faces), strict=True)
        return cls(*_adjacency(len(vertices), *map(np.concatenate, both)))

    @property
    def _bucket_width(self) -> float:
        """Narrow enough that few vertices are reached twice, but the ring spans any edge."""
        return max(self.lengths.mean() / 4, self.lengths.max() / (BUCKETS - 2), 1e-300)

    def distances(self, sources: Array | list[int], kind: type = float) -> Array:
        """From each source to every vertex: (sources, V), as numbers of this `kind`."""
        rows: Array = np.empty((len(sources), len(self.starts) - 1), kind)
        row, width = np.empty(rows.shape[1]), self._bucket_width
        for at, source in enumerate(sources):
            row[:] = np.inf
            _relax(*self, width, int(source), row, NO_OWNERS, 0, np.inf)
            rows[at] = row
        return rows

    def farthest_points(self, *firsts: int) -> Iterator[tuple[int, float]]:
        """`firsts`, then each vertex that is farthest from those before it, with that distance."""
        nearest, given = np.full(len(self.starts) - 1, np.inf), map(int, firsts)
        width = self._bucket_width
        while nearest[vertex := next(given, int(nearest.argmax()))] > 0:
            yield vertex, float(nearest[vertex])
            _relax(*self, width, vertex, nearest, NO_OWNERS, 0, np.inf)

    def spread(self, firsts: Iterable[int], count: int) -> Array:
        """The first `count` farthest points, or every vertex if there are fewer."""
        return self.farthest_cells(firsts, count)[0]

    def farthest_cells(self, firsts: Iterable[int], count: int) -> tuple[Array, Array]:
        """`spread`, and for each vertex the position of the nearest of those points."""
        return _farthest_cells(*self, self._bucket_width, np.array([*firsts], np.int64), count)

    def disc_cells(self, radius: float) -> tuple[Array, Array]:
        """Vertices that are over `radius` apart, and for each vertex the nearest one's position."""
        order = np.random.default_rng(0).permutation(len(self.starts) - 1)
        return _disc_cells(*self, self._bucket_width, order, radius)

    def between(self, sources: Array, targets: Array) -> Array:
        """The exact length of the shortest path from each source to its own target."""
        guides = np.ascontiguousarray(self.distances(self.spread([0], GUIDES)).T)
        return _search(*self, guides, sources, targets)


def _half_edges(faces: Array) -> Array:
    """Rows of (lower end, higher end, opposite corner)."""
    starts, ends, corners = (np.roll(faces, -turn, axis=1).ravel() for turn in range(3))
    return np.column_stack([np.minimum(starts, ends), np.maximum(starts, ends), corners])


def _edges(vertices: Array, faces: Array) -> tuple[Array, Array]:
    ends = _half_edges(faces)[:, :2]
    return ends, np.linalg.norm(vertices[ends[:, 0]] - vertices[ends[:, 1]], axis=1)


def _shortcuts(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Unfold the triangles on each edge, and join their far corners if the line stays inside."""
    halves, count = _half_edges(faces), len(vertices)
    order = np.argsort(halves[:, 0] * count + halves[:, 1])
    return _unfolded(np.ascontiguousarray(vertices, float), halves[order])


@numba.njit(cache=True)
def _unfolded(vertices: Array, halves: Array) -> tuple[Array, Array]:
    ends, lengths, count = np.empty((len(halves), 2), np.int64), np.empty(len(halves)), 0
    along_before = height_before = 0.0
    for at in range(len(halves)):
        start, end, corner = halves[at]
        span = along = reach = 0.0
        for axis in range(3):
            edge = vertices[end, axis] - vertices[start, axis]
            arm = vertices[corner, axis] - vertices[start, axis]
            span, along, reach = span + edge * edge, along + edge * arm, reach + arm * arm
        span = max(np.sqrt(span), 1e-300)
        along /= span
        height = np.sqrt(max(reach - along * along, 0.0))
        if at and halves[at - 1, 0] == start and halves[at - 1, 1] == end:
            crossing, rise = along_before * height + along * height_before, height + height_before
            if 0 < crossing < span * rise:
                ends[count, 0], ends[count, 1] = halves[at - 1, 2], corner
                lengths[count] = np.hypot(along - along_before, rise)
                count += 1
        along_before, height_before = along, height
    return ends[:count], lengths[:count]


@numba.njit(cache=True)
def _adjacency(count: int, ends: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """A graph's arrays, with the shortest of the links (E, 2) between each two vertices."""
    bounds = np.zeros(count + 1, np.int64)
    for vertex in ends.ravel():
        bounds[vertex + 1] += 1
    bounds = np.cumsum(bounds)
    others, spans, filled = np.empty(bounds[-1], np.int32), np.empty(bounds[-1]), bounds.copy()
    for link in range(len(ends)):
        for side in range(2):
            at = filled[ends[link, side]]
            others[at], spans[at] = ends[link, 1 - side], lengths[link]
            filled[ends[link, side]] += 1
    starts, place, used = np.zeros(count + 1, np.int64), np.full(count, -1), 0
    for vertex in range(count):
        for at in range(bounds[vertex], bounds[vertex + 1]):
            other, span = others[at], spans[at]
            if place[other] < starts[vertex]:
                place[other], others[used], spans[used] = used, other, span
                used += 1
            spans[place[other]] = min(spans[place[other]], span)
        starts[vertex + 1] = used
    return starts, others[:used].copy(), spans[:used].copy()


def boundary_edges(faces: Array) -> Array:
    """The edges (E, 2) that only one triangle has."""
    count = faces.max() + 1
    keys, uses = np.unique(_half_edges(faces)[:, :2] @ [count, 1], return_counts=True)
    return np.column_stack(np.divmod(keys[uses == 1], count))


@numba.njit(cache=True)
def _relax(
    starts: Array,
    neighbours: Array,
    lengths: Array,
    width: float,
    source: int,
    best: Array,
    owners: Array,
    owner: int,
    limit: float,
) -> None:
    """Dijkstra's search, which lowers `best` and goes no further than it can do so, or `limit`.

    Its queue is Dial's: a ring of buckets, each a linked list of the vertices within one `width` of
    distance. A vertex that gets nearer is queued again, so the result is exact.
    """
    count = np.uint32(len(best))
    after, before = np.empty(count + BUCKETS, np.uint32), np.empty(count + BUCKETS, np.uint32)
    queued = np.zeros(count, np.bool_)
    for empty in range(count, count + BUCKETS):
        after[empty] = before[empty] = empty
    best[source], queued[source], waiting, bucket = 0.0, True, 1, 0
    after[count] = before[count] = source
    after[source] = before[source] = count
    while waiting:
        head = np.uint32(count + (bucket & BUCKETS - 1))
        vertex = after[head]
        if vertex == head:
            bucket += 1
            continue
        after[head] = after[vertex]
        before[after[vertex]] = head
        queued[vertex] = False
        waiting -= 1
        distance = best[vertex]
        if len(owners):
            owners[vertex] = owner
        for edge in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            other, further = np.uint32(neighbours[edge]), distance + lengths[edge]
            if further < best[other] and further <= limit:
                if queued[other]:
                    after[before[other]] = after[other]
                    before[after[other]] = before[other]
                else:
                    queued[other] = True
                    waiting += 1
                best[other] = further
                last = np.uint32(count + (int(further / width) & BUCKETS - 1))
                before[other] = before[last]
                after[other] = last
                after[before[last]] = other
                before[last] = other


@numba.njit(cache=True)
def _farthest_cells(
    starts: Array, neighbours: Array, lengths: Array, width: float, firsts: Array, count: int
) -> tuple[Array, Array]:
    nearest, owners = np.full(len(starts) - 1, np.inf), np.zeros(len(starts) - 1, np.int64)
    seeds, candidates, bar = np.empty(count, np.int64), np.empty(0, np.int64), np.inf
    for at in range(count):
        # Distances only fall, so only those that were near the top need to be looked at.
        if at >= len(firsts) and not (len(candidates) and nearest[candidates].max() >= bar):
            bar = 0.9 * nearest.max()
            candidates = np.flatnonzero(nearest >= bar)
        seeds[at] = firsts[at] if at < len(firsts) else candidates[nearest[candidates].argmax()]
        if nearest[seeds[at]] == 0:
            return seeds[:at], owners
        _relax(starts, neighbours, lengths, width, seeds[at], nearest, owners, at, np.inf)
    return seeds, owners


@numba.njit(cache=True)
def _disc_cells(
    starts: Array, neighbours: Array, lengths: Array, width: float, order: Array, radius: float
) -> tuple[Array, Array]:
    nearest, owners = np.full(len(order), np.inf), np.zeros(len(order), np.int64)
    seeds, count = np.empty(len(order), np.int64), 0
    for vertex in order:
        if nearest[vertex] > radius:
            _relax(starts, neighbours, lengths, width, vertex, nearest, owners, count, radius)
            seeds[count], count = vertex, count + 1
    return seeds[:count], owners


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
                other, further = np.int64(neighbours[edge]), distance + lengths[edge]
                if further < best[other]:
                    best[other], left = further, 0.0
                    for guide in range(guides.shape[1]):
                        left = max(left, abs(guides[other, guide] - guides[target, guide]))
                    heapq.heappush(heap, (further + left, further, other))
    return found
