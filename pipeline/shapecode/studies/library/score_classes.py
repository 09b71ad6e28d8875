"""Label and retrieve a study's test shapes by a code that needs no training."""

from pathlib import Path

import numpy as np

from shapecode.collection.rows import Rows, nearest
from shapecode.datasets.folds import FOLD
from shapecode.embedders.untrained import untrained_embedder
from shapecode.metrics.accuracy import accuracy
from shapecode.metrics.ranking import by_classifier
from shapecode.metrics.shrec17 import MAX_RESULTS, score_lists
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.library.splits import coded_rows, held_out
from shapecode.support.command import run_as_command


def run(codes: Path, code: str, split: Path, catalogue: Path, scores: Path) -> None:
    rows, records = coded_rows(codes, code, split)
    labels = rows.label.to_numpy(str)
    classes = np.unique(labels[labels != ""])
    test = (labels != "") & ((rows.split == "test").to_numpy() | (FOLD in rows))
    probabilities = held_out(rows, records, classes, records[:0]).probabilities[test]
    predicted = classes[probabilities.argmax(axis=1)]
    lists = {"classifier": [results for results, _ in by_classifier(probabilities)]}
    # F1 depends on a list's length, so both rankings get the same.
    tested = Rows.of(records[test])
    near = nearest(untrained_embedder(code), tested, tested, MAX_RESULTS)[0]
    lists["distance"] = [
        row[: len(like)] for row, like in zip(near, lists["classifier"], strict=True)
    ]
    subclasses = read_rows(catalogue).set_index("id").subclass[rows.id[test]].to_numpy(str)
    f1 = {
        f"{ranking}_{average}": value
        for ranking, results in lists.items()
        for average, value in score_lists(results, labels[test], subclasses).F1.items()
    }
    title = f"{code.capitalize()} code (no training)"
    write_rows(scores, [{"title": title, "accuracy": accuracy(labels[test], predicted)} | f1])


if __name__ == "__main__":
    run_as_command(run)
