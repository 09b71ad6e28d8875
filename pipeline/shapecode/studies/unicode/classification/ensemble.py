"""Table 2's two ensembles of the solo autoencoders, which need every representation at once."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.storage.codes import read_codes
from shapecode.storage.records import write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.training.classifier import load_classifiers
from shapecode.training.devices import tune_process
from shapecode.studies.unicode.classification.fitting import fit_classifier, fusion_weights, prediction_rows


def run(codes: Path, classifier: Path, predictions: Path, settings: Settings) -> None:
    tune_process()
    stored = read_codes(codes).labelled()
    heads, classes = load_classifiers(classifier)
    each = np.stack([heads[name].probabilities(means) for name, means in stored.means.items()])
    # Every classifier is nearly perfect on its training shapes, which says nothing about weights.
    held = stored.splits == "validation"
    weights = fusion_weights(each[:, held], np.searchsorted(classes, stored.labels[held]))

    joined = replace(stored, means={"joined": np.hstack(list(stored.means.values()))})
    head = fit_classifier(joined, ["joined"], settings["classifier"], settings["seed"])
    rows = [
        prediction_rows(stored, "fusion", np.tensordot(weights, each, axes=1)),
        prediction_rows(stored, "concatenation", head.probabilities(joined.means["joined"])),
    ]
    write_rows(predictions, pd.concat(rows))


if __name__ == "__main__":
    run_as_command(run)
