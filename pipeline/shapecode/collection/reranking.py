"""Rank shapes by the company that they keep, which finds more of a query's kind."""

import numpy as np

from shapecode.collection.rows import Rows, nearest
from shapecode.embedders import Embedder
from shapecode.support.types import Array

CANDIDATES, COMPANY = 100, 4  # the second counts the shape itself


def reranked(
    embedder: Embedder, queries: Rows, gallery: Rows, positions: Array, distances: Array
) -> tuple[Array, Array]:
    """Reorder `positions` (Q, K) by the root mean square distance between two shapes' companies.

    A query's company is itself and its first results, and a result's is its nearest in the gallery.
    """
    found, rows = np.unique(positions, return_inverse=True)
    members, apart = nearest(embedder, gallery.take(found.tolist()), gallery, COMPANY)
    theirs, ours = (
        _weights(apart),
        _weights(np.c_[np.zeros(len(positions)), distances[:, : COMPANY - 1]]),
    )
    between = np.empty(positions.shape)
    for at, row in enumerate(rows):
        to_members = embedder.index(gallery.records[members[row].ravel()])
        company = queries.records[at : at + 1], gallery.records[positions[at, : COMPANY - 1]]
        squares = ours[at] @ np.concatenate(list(map(to_members, company))) ** 2
        between[at] = np.sqrt((squares.reshape(len(row), -1) * theirs[row]).sum(axis=1))
    order = between.argsort(axis=1, kind="stable")
    return np.take_along_axis(positions, order, 1), np.take_along_axis(between, order, 1)


def _weights(distances: Array) -> Array:
    weights = np.exp(-((distances / distances[:, -1:].clip(1e-9)) ** 2))
    return weights / weights.sum(axis=1, keepdims=True)
