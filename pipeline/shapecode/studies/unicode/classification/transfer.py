"""Train a classifier on one representation's codes, or on a mix, and test it on each."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from shapecode.metrics.accuracy import accuracy
from shapecode.storage.codes import MIX, read_codes
from shapecode.storage.records import write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.training.devices import tune_process
from shapecode.studies.unicode.classification.fitting import class_names, fit_classifier


def run(codes: Path, scores: Path, settings: Settings) -> None:
    tune_process()
    stored = read_codes(codes).labelled()
    test, classes, rows = stored.of_split("test"), np.array(class_names(stored)), []
    for source in [*stored.means, MIX]:
        given = replace(stored, means={source: stored.given_as(source, settings["seed"])})
        head = fit_classifier(given, [source], settings["classifier"], settings["seed"])
        for name, means in test.means.items():
            predicted = classes[head.probabilities(means).argmax(axis=1)]
            rows.append((source, name, accuracy(test.labels, predicted)))
    write_rows(scores, rows, ["trained_on", "tested_on", "accuracy"])


if __name__ == "__main__":
    run_as_command(run)
