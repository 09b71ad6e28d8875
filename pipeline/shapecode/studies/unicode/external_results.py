"""Score other methods' codes and part labels on a study's own test shapes."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.metrics.retrieval import by_distance
from shapecode.storage.codes import Codes
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.external import checked_codes, rows_by_id, score_parts
from shapecode.studies.library.scoring import class_measures
from shapecode.studies.unicode.classification.fitting import fit_classifier
from shapecode.support.errors import BadFileError
from shapecode.support.memory import keep_freed_memory
from shapecode.support.text import counted
from shapecode.support.types import Json
from shapecode.training.settings import ClassifierSettings


def score_codes(
    codes: Path,
    split: Path,
    catalogue: Path,
    scores: Path,
    title: str,
    seed: int,
    settings: ClassifierSettings,
) -> None:
    """Codes of the test shapes are enough to search. With all shapes', a classifier trains too."""
    keep_freed_memory()
    ids, table, _ = checked_codes(codes)
    shapes = read_rows(split).query("label != ''")
    rows, test = rows_by_id(ids, shapes.id.tolist(), codes), (shapes.split == "test").to_numpy()
    is_whole = (rows[~test] >= 0).any()
    if len(absent := shapes.id[(rows < 0) & (test | is_whole)]):
        cause = (
            f"has no code for {counted(len(absent), 'shape')} of {split}, such as {absent.iloc[0]}"
        )
        raise BadFileError(codes, cause)
    means, probabilities = table[rows].astype(np.float32), None
    names, labels, splits = (shapes[column].to_numpy(str) for column in ("id", "label", "split"))
    stored = Codes(names, labels, splits, {title: means})
    if is_whole:
        probabilities = fit_classifier(stored, [title], settings, seed).probabilities(means[test])
    near = (results for results, _ in by_distance(means[test], means[test]))
    measures = class_measures(
        shapes[test], catalogue, near, np.unique(stored.labels), probabilities
    )
    write_rows(scores, [{"title": title} | measures])


def score_part_labels(folders: Json, scores: Path, dataset: Json) -> None:
    """`folders` holds each method's labels, by its title."""
    tables = [score_parts(folder, dataset).assign(title=title) for title, folder in folders.items()]
    write_rows(scores, pd.concat(tables))
