"""From anchors to matched samples (DRC's step 4), and from those to a target for every vertex."""

import numba
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from shapecode.geometry.geodesics import Graph
from shapecode.support.types import Array

CANDIDATES = 1000
BLOCK = 4096
REACH = 0.3


def assign(source: Array, target: Array) -> Array:
    """Match samples one to one by their distances (anchors, samples) to matched anchors."""
    return np.column_stack(linear_sum_assignment(cdist(source.T, target.T, "cityblock")))


def interpolate(source: Array, target: Array, graph: Graph) -> Array:
    """For each source vertex, the target vertex at the most similar distances from the matches.

    `source` (matches, V) and `target` (matches, V') hold those distances, and `graph` is the
    target's. The cost is Σ w (g - g')², with w = 1 / (g + REACH)², so near matches count most.
    """
    ours, theirs = (np.ascontiguousarray(rows.T, np.float32) for rows in (source, target))
    candidates = graph.spread([int(target[0].argmin())], CANDIDATES)
    powers = np.hstack([theirs[candidates] ** 2, -2 * theirs[candidates]]).T
    mapped = np.empty(len(ours), np.int64)
    for start in range(0, len(ours), BLOCK):
        block = ours[start : start + BLOCK]
        weights = 1 / (block + REACH) ** 2
        guess = candidates[(np.hstack([weights, weights * block]) @ powers).argmin(axis=1)]
        mapped[start : start + BLOCK] = _descend(
            graph.starts, graph.neighbours, block, weights, theirs, guess
        )
    return mapped


@numba.njit(cache=True, fastmath={"reassoc"})
def _descend(
    starts: Array, neighbours: Array, ours: Array, weights: Array, theirs: Array, at: Array
) -> Array:
    """Walk each guess along the target's edges for as long as its cost falls."""
    for row in range(len(ours)):
        least, here = np.float32(np.inf), -1
        while at[row] != here:
            here = at[row]
            for edge in range(starts[here] - 1, starts[here + 1]):
                vertex = here if edge < starts[here] else neighbours[edge]
                cost = np.float32(0)
                for match in range(ours.shape[1]):
                    cost += weights[row, match] * (ours[row, match] - theirs[vertex, match]) ** 2
                if cost < least:
                    least, at[row] = cost, vertex
    return at
