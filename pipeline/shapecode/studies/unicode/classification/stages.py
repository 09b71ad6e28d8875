"""Classify the frozen codes: as they are, in ensembles, and across representations."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.splitting import FOLD, rounds
from shapecode.metrics.classification import accuracy
from shapecode.storage.codes import MIX, Codes, read_codes
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.unicode.classification.fitting import (
    class_names,
    fit_classifier,
    fit_ridge,
    fusion_weights,
    prediction_rows,
)
from shapecode.support.memory import keep_freed_memory
from shapecode.support.types import Array
from shapecode.training.heads import SHARED, Classifier, load_classifiers, save_classifiers
from shapecode.training.settings import ClassifierSettings

Fitted = tuple[Classifier, dict[str, Array]]  # and by representation, each shape's probabilities


def classify_codes(
    codes: Path,
    split: Path,
    variant: str,
    classifier: Path,
    predictions: Path,
    held_out: Path,
    seed: int,
    aligned: bool,
    settings: ClassifierSettings,
) -> None:
    """Train a variant's classifier: one for all representations if its codes align, else one each.

    `held_out` gets each labelled shape's probabilities, and its code, over all its readings.
    """
    keep_freed_memory()
    every, shapes = read_codes(codes), read_rows(split)
    stored, names = every.labelled(), list(every.means)
    groups = {SHARED: names} if aligned else {name: [name] for name in names}
    fitted = {
        key: _cross_validated(every, group, shapes)
        if FOLD in shapes
        else _trained(stored, group, settings, seed)
        for key, group in groups.items()
    }
    heads = {key: head for key, (head, _) in fitted.items()}
    probabilities = {name: table for _, tables in fitted.values() for name, table in tables.items()}
    save_classifiers(classifier, heads, class_names(stored), stored.model)
    if FOLD in shapes:
        stored = replace(stored, splits=np.full(len(stored.ids), "test"))
    rows = [prediction_rows(stored, name, table) for name, table in probabilities.items()]
    write_rows(predictions, pd.concat(rows).assign(variant=variant, shared=SHARED in heads))
    np.savez(
        held_out,
        ids=stored.ids,
        classes=class_names(stored),
        probabilities=np.mean(list(probabilities.values()), axis=0),
        codes=np.mean(list(stored.means.values()), axis=0),
    )


def _trained(codes: Codes, names: list[str], settings: ClassifierSettings, seed: int) -> Fitted:
    head = fit_classifier(codes, names, settings, seed)
    return head, {name: head.probabilities(codes.means[name]) for name in names}


def _cross_validated(codes: Codes, names: list[str], shapes: pd.DataFrame) -> Fitted:
    """The classifier learns all labels. A shape's probabilities come from one without its fold."""
    labelled, inputs = codes.labels != "", np.stack([codes.means[name] for name in names])
    truth = codes.labels[:, None] == class_names(codes.labelled())
    probabilities = np.zeros((len(names), *truth.shape))
    for learned, judged in rounds(shapes):
        head = fit_ridge(inputs, truth, learned)
        probabilities[:, judged] = [head.probabilities(table[judged]) for table in inputs]
    return fit_ridge(inputs, truth, labelled), dict(
        zip(names, probabilities[:, labelled], strict=True)
    )


def classify_by_ensembles(
    codes: Path, classifier: Path, predictions: Path, seed: int, settings: ClassifierSettings
) -> None:
    """Table 2's two ensembles of the solo autoencoders, which need every representation at once."""
    keep_freed_memory()
    stored = read_codes(codes).labelled()
    heads, classes = load_classifiers(classifier)
    each = np.stack([heads[name].probabilities(means) for name, means in stored.means.items()])
    # Every classifier is nearly perfect on its training shapes, which says nothing about weights.
    held = stored.splits == "validation"
    weights = fusion_weights(each[:, held], np.searchsorted(classes, stored.labels[held]))

    joined = replace(stored, means={"joined": np.hstack(list(stored.means.values()))})
    head = fit_classifier(joined, ["joined"], settings, seed)
    rows = [
        prediction_rows(stored, "fusion", np.tensordot(weights, each, axes=1)),
        prediction_rows(stored, "concatenation", head.probabilities(joined.means["joined"])),
    ]
    write_rows(predictions, pd.concat(rows))


def transfer_classifiers(
    codes: Path, scores: Path, by_shape: Path, seed: int, settings: ClassifierSettings
) -> None:
    """Train a classifier on one representation's codes, or on a mix, and test it on each."""
    keep_freed_memory()
    stored = read_codes(codes).labelled()
    test, classes, rows = stored.of_split("test"), np.array(class_names(stored)), []
    right = {}
    for source in [*stored.means, MIX]:
        given = replace(stored, means={source: stored.given_as(source, seed)})
        head = fit_classifier(given, [source], settings, seed)
        for name, means in test.means.items():
            predicted = classes[head.probabilities(means).argmax(axis=1)]
            rows.append((source, name, accuracy(test.labels, predicted)))
            right[f"{source}>{name}"] = (predicted == test.labels).astype(int)
    write_rows(scores, rows, ["trained_on", "tested_on", "accuracy"])
    write_rows(by_shape, {"id": test.ids} | right)
