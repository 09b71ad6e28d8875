"""A trained code's answers, weighed against those of a code that needs no training.

The trained code gets only as much weight as held-out labels show that it deserves.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.embedders.labelling import Predictions, SupportSet
from shapecode.embedders.untrained import UNTRAINED, Gallery, untrained_embedder
from shapecode.metrics.classification import softmax
from shapecode.storage.versions import SUPPORT_SET_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

LABEL_WEIGHTS = np.array([0, 0.25, 0.5, 0.75, 1])
SEARCH_WEIGHTS = LABEL_WEIGHTS[:-1]  # below 1, so that a copy in any pose still comes first
MOST_QUERIES = 1500
LEAST_PROBABILITY = 1e-6


class Blend(NamedTuple):
    labels: float = 0  # the trained code's weight in classification
    search: float = 0  # and in search
    scale: float = 1  # brings the trained code's distances to the size of the others

    def distances(
        self, untrained: Array, trained: Array, in_distribution: Array | float = 1
    ) -> Array:
        """Training says little of an unfamiliar query. NaN in `untrained` stands for unknown."""
        weight, trained = self.search * in_distribution, self.scale * trained
        return np.where(np.isnan(untrained), trained, untrained ** (1 - weight) * trained**weight)


def blend_probabilities(untrained: Predictions, trained: Array, weight: Array | float) -> Array:
    """A weighted geometric mean (N, classes). An example, or its copy, keeps its label."""
    weights = np.where(untrained.is_example[:, None], 0, weight)
    ours, theirs = (
        np.log(one.clip(LEAST_PROBABILITY)) for one in (untrained.probabilities, trained)
    )
    return softmax((1 - weights) * ours + weights * theirs)


def label_weight(untrained: Predictions, trained: Array, truth: Array) -> float:
    """By the squared error of the probabilities. `truth` is (N, classes)."""
    errors = [blend_probabilities(untrained, trained, weight) - truth for weight in LABEL_WEIGHTS]
    return _surely_best(LABEL_WEIGHTS, np.square(errors).sum(axis=2))


def search_blend(records: Array, codes: Array, labels: Array) -> Blend:
    """By average precision, as the shapes search each other."""
    from scipy.spatial.distance import cdist  # slow to load

    some = np.random.default_rng(0).permutation(len(labels))[:MOST_QUERIES]
    gallery, others = Gallery(records[some]), ~np.eye(len(some), dtype=bool)
    untrained, trained, alike = (
        table[others].reshape(len(some), -1)
        for table in (
            gallery.distances(gallery),
            cdist(codes[some], codes[some]),
            labels[some, None] == labels[some],
        )
    )
    if not (asked := alike.any(axis=1)).any():
        return Blend()
    scale = float(untrained.mean() / max(trained.mean(), 1e-12))
    misses = [
        -_average_precision(Blend(0, weight, scale).distances(untrained, trained), alike)[asked]
        for weight in SEARCH_WEIGHTS
    ]
    return Blend(0, _surely_best(SEARCH_WEIGHTS, np.array(misses)), scale)


def _average_precision(distances: Array, relevant: Array) -> Array:
    hits = np.take_along_axis(relevant, distances.argsort(kind="stable"), axis=1)
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return (precisions * hits).sum(axis=1) / hits.sum(axis=1).clip(1)


def _surely_best(weights: Array, losses: Array) -> float:
    """The weight whose gain over the first is greatest, once its standard error is taken off."""
    changes = losses - losses[0]
    if changes.shape[1] < 2:
        return 0
    doubts = changes.std(axis=1, ddof=1) / np.sqrt(changes.shape[1])
    return float(weights[(changes.mean(axis=1) + doubts).argmin()])


class StoredBlend(NamedTuple):
    """A model's familiar.safetensors: its labelled shapes' untrained codes, and the weights.

    Such a code is at most 256 numbers with no decoder, from which no shape can be rebuilt.
    """

    code: str
    support: SupportSet
    blend: Blend
    model: str  # the digest of the model whose weights `blend` gives

    def save(self, path: Path) -> None:
        support, code = self.support, untrained_embedder(self.code).stored_name
        header: Json = {"code": code, "model": self.model, "labels": support.labels.tolist()}
        header |= {"guesses": support.pseudo_labels, "blend": self.blend._asdict()}
        tables = {name: support.records[name] for name in ("code", "spectrum")}
        write_weights(path, SUPPORT_SET_FORMAT, tables, header)

    @classmethod
    def load(cls, path: Path) -> "StoredBlend":
        tables, header = read_weights(path, SUPPORT_SET_FORMAT)
        with trusting_header(path):
            known = {one.stored_name: one for one in map(untrained_embedder, UNTRAINED)}
            if (embedder := known.get(header["code"])) is None:
                raise BadFileError(path, "is of another release; run the workflow again")
            records = np.zeros(len(header["labels"]), embedder.record_type)
            records["code"], records["spectrum"] = tables["code"], tables["spectrum"]
            support = SupportSet(
                records, np.array(header["labels"], str), header["guesses"], kept=True
            )
            return cls(embedder.name, support, Blend(**header["blend"]), header["model"])
