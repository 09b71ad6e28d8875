"""Which classes the shared classifier mistakes for which."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance

MAX_CLASSES_WITH_COUNTS = 20
MAX_NAMED_CLASSES = 60


def run(predictions: Path, provenance: Path, stem: Path, card: Path, settings: Settings) -> None:
    facts, test = Provenance.read(provenance), read_rows(predictions).query("split == 'test'")
    classes, names = facts.classes, facts.representations
    side = 2.6 + 0.1 * min(len(classes), MAX_NAMED_CLASSES)
    figure = new_figure(side * len(names) + 1.4, side + 0.9)
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        rows = test[test.source == name]
        table = pd.crosstab(rows.label, rows.predicted)
        counts = table.reindex(index=classes, columns=classes, fill_value=0).to_numpy()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = axes.imshow(shares, cmap=settings["colour_map"], vmin=0, vmax=1)
        if len(classes) <= MAX_NAMED_CLASSES:
            axes.set_xticks(range(len(classes)), classes, rotation=90)
            axes.set_yticks(range(len(classes)), classes)
        axes.set(title=f"from {name}: {counts.trace() / counts.sum():.1%}", xlabel="predicted")
        for y, x in np.argwhere(counts) if len(classes) <= MAX_CLASSES_WITH_COUNTS else []:
            ink = "white" if shares[y, x] > 0.5 else "black"
            axes.text(x, y, counts[y, x], ha="center", va="center", size=7, color=ink)
    panels[0].set_ylabel("true class")
    figure.colorbar(image, ax=panels, shrink=0.7, label="share of the true class")
    save_figure(
        figure,
        "Confusion of the shared classifier",
        "Each cell counts the shapes of its row's class that were given its column's class, so "
        "counts off the diagonal are mistakes.",
        f"Model: {facts.titles[facts.lead]}. {facts.class_note('test')}",
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
