"""Keep every label for the model's folder, and work out how far to trust the trained code."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.folds import FOLD, rounds
from shapecode.embedders.blending import (
    Blend,
    StoredBlend,
    blend_probabilities,
    label_weight,
    search_blend,
)
from shapecode.embedders.labelling import Predictions, SupportSet
from shapecode.metrics.accuracy import accuracy
from shapecode.storage.records import read_rows, write_rows
from shapecode.storage.weights import file_digest
from shapecode.studies.library.splits import coded_rows, held_out
from shapecode.support.command import run_as_command
from shapecode.support.types import Array


def run(
    codes: Path,
    code: str,
    split: Path,
    catalogue: Path,
    model: Path,
    trained_predictions: list[Path],
    familiar: Path,
    scores: Path,
) -> None:
    """`trained_predictions` holds the trained classifier's, or is empty if the shapes have no classes."""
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
        title = f"Exported model ({blend.labels:.0%} trained, {1 - blend.labels:.0%} {code} code)"
        measured.append((title, right))
    StoredBlend(code, support, blend, file_digest(model)).save(familiar)
    write_rows(scores, measured, ["title", "accuracy"])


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
        trained_predictions["chances"][at],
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


if __name__ == "__main__":
    run_as_command(run)
