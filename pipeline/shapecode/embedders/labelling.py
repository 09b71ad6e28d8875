"""Labels from a few labelled shapes, by kernel ridge regression on their codes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shapecode.embedders.untrained import BENT_APART, Gallery
from shapecode.metrics.classification import softmax
from shapecode.storage.cache import cache_folder, cached_bytes, cached_code_digest
from shapecode.support.digest import value_digest
from shapecode.support.types import Array

SHARPNESS, RIDGE, TEMPERATURE = 1.5, 0.1, 0.07
BENDING_WEIGHT = 0.5
MOST_EXAMPLES, WORTH_KEEPING = 4000, 500
# A shape is familiar if it scores this share of what examples do when left out, and the floor.
# About 95% of the shapes of known classes do.
FAMILIAR_SHARE, FAMILIAR_FLOOR = 0.45, 0.08
STEEPNESS = 2.6  # by logistic regression, on the training splits of two sets
SAME_CODE = 0.05
BLOCK = 2000


class Predictions(NamedTuple):
    probabilities: Array  # (N, classes)
    in_distribution: Array  # (N,): below ½ for a shape that is like none of the classes
    is_example: Array  # (N,): whether it is an example, or a copy of one

    def at(self, rows: Array) -> "Predictions":
        return Predictions(*(field[rows] for field in self))

    @property
    def confidences(self) -> Array:
        """(N,): the probability that the likeliest class is right."""
        return self.probabilities.max(axis=1) * self.in_distribution

    def labels(self, classes: list[str], guess: bool) -> list[str]:
        best = zip(self.probabilities.argmax(axis=1), self.in_distribution, strict=True)
        return [
            classes[at] if guess or in_distribution >= 0.5 else "" for at, in_distribution in best
        ]


class KernelRidge:
    def __init__(
        self, records: Array, labels: list[str] | Array, pseudo_labels: int = 0, kept: bool = False
    ) -> None:
        """The last `pseudo_labels` labels are the code's own, so they bind no shape.

        If `kept`, the solution comes from the user's cache, as a large one takes seconds.
        """
        names, self.kinds = np.unique(labels, return_inverse=True)
        self.classes: list[str] = names.tolist()
        self.every = Gallery(records[: len(records) - pseudo_labels])
        used = sample_evenly(self.kinds, MOST_EXAMPLES)
        self.used, truth = Gallery(records[used]), np.eye(len(names))[self.kinds[used]]
        if kept and len(used) > WORTH_KEEPING:
            digest = hashlib.sha256(records[used].tobytes() + truth.tobytes()).hexdigest()
            name = value_digest([digest, cached_code_digest(f"{__name__}:KernelRidge")])
            content = cached_bytes(
                cache_folder() / f"ridge-{name}", lambda: self._solve(truth).tobytes()
            )
            solution = np.frombuffer(content).reshape(len(used), -1)
        else:
            solution = self._solve(truth)
        self.weights, left_out = solution[:, :-1], solution[:, -1]
        has_peer = truth @ truth.sum(axis=0) > 1
        # With few examples, those that happen to be alike must not raise the bar for all.
        each = np.median(truth.sum(axis=0))
        usual = min(np.median(left_out[has_peer]), 0.8 * each / (each + 1)) if has_peer.any() else 0
        self.bar = max(FAMILIAR_SHARE * usual, FAMILIAR_FLOOR)

    def scores(self, records: Array) -> Array:
        """(N, classes): about 1 for a shape like a class's examples, and 0 for one unlike them."""
        blocks = np.array_split(records, len(records) // BLOCK + 1)
        return np.concatenate([self._scores(Gallery(block)) for block in blocks])

    def in_distribution(self, scores: Array) -> Array:
        """The probability of being of a known class, if three shapes in four are. ½ at the bar."""
        return 1 - 1 / (1 + (scores.clip(0) / self.bar) ** STEEPNESS)

    def predict(self, records: Array) -> Predictions:
        scores = self.scores(records)
        best = scores.max(axis=1)  # exactly 1 only where `_scores` has found a copy
        return Predictions(softmax(scores / TEMPERATURE), self.in_distribution(best), best == 1)

    def _solve(self, truth: Array) -> Array:
        """The weights (N, classes), and beside them each example's score when it is left out."""
        inverse = np.linalg.inv(self._kernel(self.used) + RIDGE * np.eye(len(truth)))
        weights = inverse @ truth
        return np.c_[weights, ((truth - weights / inverse.diagonal()[:, None]) * truth).sum(axis=1)]

    def _scores(self, queries: Gallery) -> Array:
        scores, distances = self._kernel(queries) @ self.weights, self.every.distances(queries)
        same = distances.min(axis=1) < SAME_CODE  # an example, or its copy, keeps its label
        scores[same] = np.eye(len(self.classes))[self.kinds[distances.argmin(axis=1)[same]]]
        return scores

    def _kernel(self, queries: Gallery) -> Array:
        """(exp(g cos) − 1) / (exp(g) − 1), and a Gaussian in the gap between two spectra."""
        lengths = np.sqrt(np.outer(queries.squares, self.used.squares))
        cosines = queries.codes @ self.used.codes.T / lengths
        kernel = np.expm1(SHARPNESS * cosines) / np.expm1(SHARPNESS)
        bent = np.exp(-((self.used.spectral_gaps(queries) / BENT_APART) ** 2))
        kernel[np.ix_(queries.bending, self.used.bending)] += BENDING_WEIGHT * bent
        return kernel


def sample_evenly(kinds: Array, most: int) -> Array:
    """At most `most` rows, in order, taken from each class in turn."""
    order, turns = np.random.default_rng(0).permutation(len(kinds)), np.empty(len(kinds))
    for kind in np.unique(kinds):
        members = order[kinds[order] == kind]
        turns[members] = np.arange(len(members))
    return np.sort(np.argsort(turns, kind="stable")[:most])


class Labeller(NamedTuple):
    """Whatever gives records a class: examples, the names of classes, or a trained model."""

    classes: list[str]
    predict: Callable[[Array], Predictions]
    gallery: Array | None = None  # the records that stand for the classes, if any do


ROUNDS, SURE = 5, 0.8
MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class SupportSet:
    """Labelled records (N,), with more for free: unlabelled ones whose class is in no doubt."""

    records: Array
    labels: Array
    pseudo_labels: int = 0  # how many of the last labels are the code's own
    kept: bool = False  # as for `KernelRidge`

    @cached_property
    def given(self) -> KernelRidge:
        count = len(self.labels) - self.pseudo_labels
        return KernelRidge(self.records[:count], self.labels[:count], kept=self.kept)

    @cached_property
    def _every(self) -> KernelRidge:
        return KernelRidge(self.records, self.labels, self.pseudo_labels, self.kept)

    def predict(self, records: Array) -> Predictions:
        """Pseudo-labels help to choose the class, but do not raise the in-distribution score."""
        predictions = self.given.predict(records)
        if not self.pseudo_labels:
            return predictions
        return predictions._replace(probabilities=self._every.predict(records).probabilities)

    def with_pseudo_labels(self, unlabelled: Array) -> "SupportSet":
        """Each round at most doubles the examples, and takes from each class in turn."""
        unlabelled, grown = unlabelled[:: len(unlabelled) // MOST_CANDIDATES + 1], self
        for _ in range(ROUNDS if len(unlabelled) else 0):
            predictions = grown.predict(unlabelled)
            is_sure = (predictions.probabilities.max(axis=1) > SURE) & ~predictions.is_example
            sure = np.flatnonzero(is_sure & (predictions.in_distribution > 0.5))
            labels = np.array(self.given.classes)[predictions.probabilities.argmax(axis=1)]
            sure = sure[sample_evenly(labels[sure], len(grown.labels))]
            records = np.concatenate([self.records, unlabelled[sure]])
            grown = SupportSet(records, np.concatenate([self.labels, labels[sure]]), len(sure))
        return grown
