"""Train a variant's classifier: one for all representations if its codes align, else one each."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.folds import FOLD, rounds
from shapecode.storage.codes import Codes, read_codes
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Array, Settings
from shapecode.training.classifier import SHARED, Classifier, save_classifiers
from shapecode.training.devices import tune_process
from shapecode.studies.unicode.classification.fitting import class_names, fit_classifier, prediction_rows
from shapecode.studies.unicode.classification.ridge import fit_ridge

Fitted = tuple[Classifier, dict[str, Array]]  # and by representation, each shape's probabilities


def run(
    codes: Path,
    split: Path,
    variant: str,
    classifier: Path,
    predictions: Path,
    opinions: Path,
    settings: Settings,
) -> None:
    """`opinions` gets each labelled shape's probabilities, and its code, over all its readings."""
    tune_process()
    every, shapes = read_codes(codes), read_rows(split)
    stored, names = every.labelled(), list(every.means)
    groups = {SHARED: names} if settings["aligned"] else {name: [name] for name in names}
    fitted = {
        key: _cross_validated(every, group, shapes)
        if FOLD in shapes
        else _trained(stored, group, settings)
        for key, group in groups.items()
    }
    heads = {key: head for key, (head, _) in fitted.items()}
    chances = {name: table for _, tables in fitted.values() for name, table in tables.items()}
    save_classifiers(classifier, heads, class_names(stored), stored.model)
    if FOLD in shapes:
        stored = replace(stored, splits=np.full(len(stored.ids), "test"))
    rows = [prediction_rows(stored, name, table) for name, table in chances.items()]
    write_rows(predictions, pd.concat(rows).assign(variant=variant, shared=SHARED in heads))
    np.savez(
        opinions,
        ids=stored.ids,
        classes=class_names(stored),
        chances=np.mean(list(chances.values()), axis=0),
        codes=np.mean(list(stored.means.values()), axis=0),
    )


def _trained(codes: Codes, names: list[str], settings: Settings) -> Fitted:
    head = fit_classifier(codes, names, settings["classifier"], settings["seed"])
    return head, {name: head.probabilities(codes.means[name]) for name in names}


def _cross_validated(codes: Codes, names: list[str], shapes: pd.DataFrame) -> Fitted:
    """The classifier learns all labels. A shape's probabilities come from one without its fold."""
    labelled, inputs = codes.labels != "", np.stack([codes.means[name] for name in names])
    truth = codes.labels[:, None] == class_names(codes.labelled())
    chances = np.zeros((len(names), *truth.shape))
    for learned, judged in rounds(shapes):
        head = fit_ridge(inputs, truth, learned)
        chances[:, judged] = [head.probabilities(table[judged]) for table in inputs]
    return fit_ridge(inputs, truth, labelled), dict(zip(names, chances[:, labelled], strict=True))


if __name__ == "__main__":
    run_as_command(run)
