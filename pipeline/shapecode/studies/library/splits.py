"""A study's shapes, split as its models' are, and what examples alone make of them."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.folds import rounds
from shapecode.embedders.labelling import Predictions, SupportSet
from shapecode.embedders.untrained import untrained_embedder
from shapecode.storage.codes import read_codes
from shapecode.storage.records import read_rows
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
