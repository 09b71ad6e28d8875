"""How well the codes with no training do, and how far to trust the trained code beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.collection.reranking import CANDIDATES, reranked
from shapecode.collection.rows import Rows, nearest, nearest_others
from shapecode.datasets.splitting import FOLD, rounds
from shapecode.embedders.blending import (
    Blend,
    StoredBlend,
    blend_probabilities,
    label_weight,
    search_blend,
)
from shapecode.embedders.labelling import Predictions, SupportSet
from shapecode.embedders.untrained import untrained_embedder
from shapecode.metrics.classification import accuracy
from shapecode.metrics.retrieval import (
    MAX_RESULTS,
    by_classifier,
    nearest_and_first_tier,
    score_lists,
)
from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.codes import read_codes
from shapecode.storage.records import read_rows, write_rows
from shapecode.storage.weights import file_digest
from shapecode.support.bundle import bundled_yaml
from shapecode.support.hardware import cpu_name
from shapecode.support.text import listed
from shapecode.support.types import Array


def coded_rows(codes: Path, code: str, split: Path) -> tuple[pd.DataFrame, Array]:
    """The rows of `split` that have a code, and their records."""
    records = untrained_embedder(code).from_store(stored := read_codes(codes), codes)
    rows = read_rows(split)
    rows = rows[rows.id.isin(stored.ids)]
    return rows, records[pd.Index(stored.ids).get_indexer(rows.id)]


def held_out(rows: pd.DataFrame, records: Array, classes: Array, unlabelled: Array) -> Predictions:
    """For each row, from examples that do not include it. A row that is never judged gets 0."""
    count, labels = len(rows), rows.label.to_numpy(str)
    every = Predictions(np.zeros((count, len(classes))), np.zeros(count), np.zeros(count, bool))
    for learned, judged in rounds(rows):
        if learned.any():
            support = SupportSet(records[learned], labels[learned]).with_pseudo_labels(unlabelled)
            columns = np.searchsorted(classes, support.given.classes)
            probabilities, every.in_distribution[judged], every.is_example[judged] = (
                support.predict(records[judged])
            )
            every.probabilities[np.ix_(judged, columns)] = probabilities
    return every


def score_classes(codes: Path, code: str, split: Path, catalogue: Path, scores: Path) -> None:
    """Label and retrieve a study's test shapes by a code that needs no training."""
    rows, records = coded_rows(codes, code, split)
    labels = rows.label.to_numpy(str)
    classes = np.unique(labels[labels != ""])
    test = (labels != "") & ((rows.split == "test").to_numpy() | (FOLD in rows))
    probabilities = held_out(rows, records, classes, records[:0]).probabilities[test]
    tested = Rows.of(records[test])
    near = nearest(untrained_embedder(code), tested, tested, MAX_RESULTS)[0]
    measures = class_measures(rows[test], catalogue, near, classes, probabilities)
    write_rows(scores, [{"title": f"{code.capitalize()} code (no training)"} | measures])


def class_measures(
    test: pd.DataFrame,
    catalogue: Path,
    near: Iterable[Array],
    classes: Array,
    probabilities: Array | None,
) -> dict[str, float]:
    """A row of the tables of classification and retrieval. `near` ranks the `test` shapes for
    each."""
    labels, near = test.label.to_numpy(str), list(near)
    subclasses = read_rows(catalogue).set_index("id").subclass[test.id].to_numpy(str)
    measures = {"mAP": score_lists(near, labels, subclasses).mAP["micro"]}
    if probabilities is None:
        return measures
    lists = {"classifier": [results for results, _ in by_classifier(probabilities)]}
    # F1 depends on a list's length, so both rankings get the same.
    lists["distance"] = [
        row[: len(like)] for row, like in zip(near, lists["classifier"], strict=True)
    ]
    for ranking, results in lists.items():
        f1 = score_lists(results, labels, subclasses).F1
        measures |= {f"{ranking}_{average}": value for average, value in f1.items()}
    return measures | {"accuracy": accuracy(labels, classes[probabilities.argmax(axis=1)])}


def fit_blend(
    codes: Path,
    code: str,
    split: Path,
    catalogue: Path,
    model: Path,
    trained_predictions: list[Path],
    familiar: Path,
    scores: Path,
) -> None:
    """Keep every label for the model's folder, and work out how far to trust the trained code.

    `trained_predictions` holds the trained classifier's, or is empty if the shapes have no classes.
    """
    rows, records = coded_rows(codes, code, split)
    labels = rows.label.to_numpy(str)
    # A test split that came with the data is never learned. One that we carved is the user's own.
    free = (read_rows(catalogue).set_index("id").split[rows.id] != "test").to_numpy()
    learned = free & (labels != "") & bool(trained_predictions)
    support, blend, measured = SupportSet(records[learned], labels[learned]), Blend(), []
    if trained_predictions:
        spare = records[(labels == "") & (FOLD in rows)]
        given = dict(np.load(trained_predictions[0]))
        rows, records = rows[labels != ""], records[labels != ""]
        predictions, spare = _best_predictions(rows, records, given["classes"], spare)
        support = support.with_pseudo_labels(spare)
        blend, right = _blend(rows, records, predictions, given)
        measured.append(("Exported model", right, blend.labels))
    StoredBlend(code, support, blend, file_digest(model)).save(familiar)
    write_rows(scores, measured, ["title", "accuracy", "trained_share"])


def _best_predictions(
    rows: pd.DataFrame, records: Array, classes: Array, spare: Array
) -> tuple[Predictions, Array]:
    """With guesses from the `spare` unlabelled shapes, unless those lose a label; and which."""
    options = [spare, spare[:0]] if len(spare) else [spare]
    predictions = [held_out(rows, records, classes, one) for one in options]
    rights = [
        (classes[one.probabilities.argmax(axis=1)] == rows.label).sum() for one in predictions
    ]
    return predictions[best := int(np.argmax(rights))], options[best]


def _blend(
    rows: pd.DataFrame,
    records: Array,
    predictions: Predictions,
    trained_predictions: dict[str, Array],
) -> tuple[Blend, float]:
    """The weights, and their accuracy on shapes that had no say in choosing them."""
    at, labels = pd.Index(trained_predictions["ids"]).get_indexer(rows.id), rows.label.to_numpy(str)
    trained, truth = (
        trained_predictions["probabilities"][at],
        labels[:, None] == trained_predictions["classes"],
    )
    choosing, test = ((rows.split == name).to_numpy() for name in ("validation", "test"))
    turns = [(choosing, test)]
    if FOLD in rows:
        turns, choosing = rounds(rows), np.ones(len(rows), bool)

    def weight(some: Array) -> float:
        return label_weight(predictions.at(some), trained[some], truth[some])

    found = [blend_probabilities(predictions.at(b), trained[b], weight(a)) for a, b in turns]
    predicted = trained_predictions["classes"][np.concatenate(found).argmax(axis=1)]
    right = accuracy(np.concatenate([labels[judged] for _, judged in turns]), predicted)
    blend = search_blend(
        records[choosing], trained_predictions["codes"][at][choosing], labels[choosing]
    )
    return blend._replace(labels=weight(choosing)), right


def ready_retrieval_table(codes: list[Path], stem: Path, card: Path) -> None:
    """Retrieval with no training, on benchmarks of many small classes.

    Each file is <set>/<code>.h5.
    """
    sets, rows = bundled_yaml("config/datasets.yaml"), []
    firsts = defaultdict[str, dict[str, float]](dict)
    for path in codes:
        embedder, row = untrained_embedder(path.stem), sets[path.parent.name]
        count = len((stored := Rows.from_store(path, embedder)).names)
        scores = nearest_and_first_tier(nearest_others(embedder, stored, count)[0], stored.labels)
        first = nearest_others(embedder, stored, max(CANDIDATES, *Counter(stored.labels).values()))
        again = nearest_and_first_tier(reranked(embedder, stored, stored, *first)[0], stored.labels)
        sizes = [str(count), str(row["full_size"]["test"])]
        title = f"{row['title']} ({row['credit']})"
        firsts[row["title"]][f"the {path.stem} code"] = scores[0]
        rows.append(
            [title, *sizes, path.stem, *(f"{100 * score:.1f}" for score in (*scores, again[1]))]
        )
    table = Table(
        "Retrieval with no training, %",
        "Each test shape is turned at random and searches the others. Nearest neighbour is how "
        "often the first result is of its class. First tier is the share of its class that is "
        "found among as many results. Higher is better. Reranking is search's option --rerank. "
        "The geometric code, two histograms, is "
        f"the baseline. Both codes were calibrated on the training split. Scored on {cpu_name()}.",
        [
            "set",
            "test shapes",
            "official test shapes",
            "code",
            "nearest neighbour",
            "first tier",
            "first tier, reranked",
        ],
        rows,
        [
            Finding(
                f"With no training, the share of searches in the {title} whose first result is of "
                f"the right class is {listed(f'{shares[one]:.1%} with {one}' for one in shares)}.",
                task="search with no training",
                scores=shares,
            )
            for title, shares in firsts.items()
        ],
    )
    write_table(table, stem, card)
