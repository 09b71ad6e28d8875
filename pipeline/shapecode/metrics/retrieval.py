"""Rankings, and their scores by the rules of SHREC'17 and the Princeton Shape Benchmark."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from shapecode.support.types import Array

Ranking = list[tuple[Array, Array]]  # for each query: gallery rows, best first, and their distances
MAX_RESULTS = 1000
BLOCK = 2**23  # distances at once
MEASURES = ["precision", "recall", "F1", "mAP", "NDCG"]


def by_classifier(probabilities: Array) -> Ranking:
    """The paper's: the shapes of the query's predicted class, the most confident first."""
    predicted, doubt = probabilities.argmax(axis=1), 1 - probabilities.max(axis=1)
    order = np.argsort(doubt, kind="stable")
    members = {label: order[predicted[order] == label][:MAX_RESULTS] for label in set(predicted)}
    return [(members[label], doubt[members[label]]) for label in predicted]


def by_distance(queries: Array, gallery: Array, count: int = MAX_RESULTS) -> Ranking:
    """For queries (Q, D), the `count` nearest rows of the gallery (G, D), with distances."""
    search = NearestNeighbors(n_neighbors=min(count, len(gallery)), algorithm="brute")
    distances, rows = search.fit(gallery).kneighbors(queries)
    return list(zip(rows, distances, strict=True))


def share_found_first(ranking: Ranking, gallery: Array) -> float:
    """How often query i's first result is shape i, or a copy with the very same code."""
    return float((gallery[[rows[0] for rows, _ in ranking]] == gallery).all(axis=1).mean())


def share_with_twin_first(
    ranking: Ranking, rasters: Array, are_twins: Callable[[Array, Array], Array]
) -> float:
    """How often query i's first result is shape i, or one with nearly the same raster."""
    firsts = (rasters[rows[:1]] for rows, _ in ranking)
    twins = [are_twins(own[None], first) for own, first in zip(rasters, firsts, strict=True)]
    return float(np.concatenate(twins).mean())


def score_lists(lists: Iterable[Array], classes: Array, subclasses: Array) -> pd.DataFrame:
    """Rows micro and macro. List i holds the rows that shape i retrieves, best first.

    Shapes must be in the order of the split's file, on which the ideal list depends.
    """
    generic = subclasses == classes
    kind, subkind = (np.unique(names, return_inverse=True)[1] for names in (classes, subclasses))

    def grades(query: int, results: Array) -> Array:
        within = np.where(subkind[results] == subkind[query], 3, 1 + generic[results])
        return within * (kind[results] == kind[query])

    scores = []
    for query, ranked in enumerate(lists):
        results = pd.unique(np.asarray(ranked[:MAX_RESULTS], np.int64))
        results = results[(results >= 0) & (results < len(classes))]
        ideal = np.sort(grades(query, np.flatnonzero(kind == kind[query])[:MAX_RESULTS]))[::-1]
        scores.append(_score(grades(query, results), ideal))
    each = pd.DataFrame(scores, columns=MEASURES)
    return pd.DataFrame({"micro": each.mean(), "macro": each.groupby(kind).mean().mean()}).T


def _score(grades: Array, ideal: Array) -> tuple[float, ...]:
    ranks = np.flatnonzero(grades) + 1
    precision, recall = len(ranks) / max(len(grades), 1), len(ranks) / len(ideal)
    f1 = 2 * precision * recall / (precision + recall) if len(ranks) else 0
    average_precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / len(ideal)
    return precision, recall, f1, average_precision, _gain(grades[: len(ideal)]) / _gain(ideal)


def _gain(grades: Array) -> float:
    return float((grades / np.log2(np.maximum(np.arange(1, len(grades) + 1), 2))).sum())


def nearest_and_first_tier(others: Array, labels: Array) -> tuple[float, float]:
    """How often the first result is of the query's class, and the share of its class's other
    members among as many results. Row i of `others` ranks the rest for shape i."""
    right, peers = labels[others] == labels[:, None], (labels == labels[:, None]).sum(axis=1) - 1
    tiers = (right & (np.arange(right.shape[1]) < peers[:, None])).sum(axis=1)
    return float(right[peers > 0, 0].mean()), float((tiers[peers > 0] / peers[peers > 0]).mean())


def leave_one_out_scores(codes: Array, labels: Array) -> dict[str, float]:
    """Shares from 0 to 1, as each of the codes (N, D) ranks all others by Euclidean distance.

    A shape that is alone in its class is no query. Ties fall in a fixed random order, or codes that
    are listed by class would gain from them.
    """
    order = np.random.default_rng(0).permutation(len(codes))
    codes, classes = codes[order].astype(float), np.unique(labels, return_inverse=True)[1][order]
    codes -= codes.mean(axis=0)
    codes /= np.abs(codes).max() or 1
    squares, peers = np.square(codes).sum(axis=1), np.bincount(classes)[classes] - 1
    queries, scores = np.flatnonzero(peers), []
    for block in np.array_split(queries, len(queries) * len(codes) // BLOCK + 1):
        distances = squares - 2 * codes[block] @ codes.T  # less each row's constant
        distances[np.arange(len(block)), block] = np.inf
        for query, ranked in zip(block, distances.argsort(axis=1)[:, :-1], strict=True):
            ranks, count = np.flatnonzero(classes[ranked] == classes[query]) + 1, peers[query]
            tiers = np.mean(ranks <= count), np.mean(ranks <= 2 * count)
            scores.append((ranks[0] == 1, *tiers, np.mean(np.arange(1, count + 1) / ranks)))
    names = "nearest_neighbour", "first_tier", "second_tier", "mean_average_precision"
    return dict(zip(names, np.mean(scores, axis=0).tolist(), strict=True))


def f1_by_classifier(labels: Array, predicted: Array, confidence: Array) -> float:
    """The micro F1 of `by_classifier`'s lists, without making them. Classes are numbers (N,)."""
    sizes, total = np.bincount(labels), 0.0
    for guess in np.unique(predicted):
        asking = np.flatnonzero(predicted == guess)
        results = asking[np.argsort(-confidence[asking], kind="stable")][:MAX_RESULTS]
        hits = np.bincount(labels[results], minlength=len(sizes))
        total += (2 * hits / (len(results) + sizes.clip(max=MAX_RESULTS)))[labels[asking]].sum()
    return total / len(labels)
