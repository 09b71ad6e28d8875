"""The tables and the figure of classification."""

from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from shapecode.metrics.classification import accuracy
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.settings import ConfusionFigureSettings
from shapecode.report.tables import MISSING, Finding, Table, write_table
from shapecode.storage.records import read_all, read_rows
from shapecode.studies.unicode.captions import Published, paper_data, transfer_table
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.text import listed

ENSEMBLES = {"fusion": "Weighted fusion", "concatenation": "Code concatenation"}
MAX_CLASSES_WITH_COUNTS = 20
MAX_NAMED_CLASSES = 60


def measured(predictions: pd.DataFrame, source: str) -> str:
    """The test accuracy from the representation `source`, as a table's cell."""
    rows = predictions[(predictions.split == "test") & (predictions.source == source)]
    return f"{100 * accuracy(rows.label, rows.predicted):.2f}"


def comparison_note(facts: Provenance) -> str:
    """The caption's sentences on our data and the paper's."""
    note = (
        f"{facts.class_note('train', 'test')} The published figures are the paper's own, "
        "on ShapeNetCore (55 classes, 35,763 training and 10,265 test shapes)."
    )
    if not facts.title.startswith("ShapeNetCore"):
        note += " The data differ, so ours and the published figures cannot be compared directly."
    return note


def classification_table(
    predictions: list[Path],
    untrained: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
    """The paper's Table 1: accuracy of each variant from each representation."""
    facts, paper = Provenance.read(provenance), Published(published)
    names = facts.representations
    rows, scored = [], {}
    for predicted in map(read_rows, predictions):
        variant = predicted.variant[0]
        title = facts.titles[variant] + ("" if predicted.shared[0] else "*")
        ours = [measured(predicted, name) for name in names]
        scored[variant] = ours
        theirs = [paper.cells("accuracy", variant, name)[0] for name in names]
        rows.append([title, *ours, *theirs, MISSING])
    whole = read_all(untrained).dropna(subset="accuracy")
    for code in whole.itertuples():
        rows.append([code.title, *[MISSING] * (2 * len(names)), f"{100 * code.accuracy:.2f}"])
    table = Table(
        "Classification accuracy, % (the paper's Table 1)",
        "Each row is a model, and each column the representation that it is given. Higher is "
        "better. One classifier serves all representations, except in starred rows, which train "
        "one for each. In the last column, a code reads each file whole. The codes with no "
        "training take the training shapes as examples, and the exported model weighs such a code "
        "against the trained one, as the commands do. Another method's codes get a classifier like "
        "ours. " + comparison_note(facts),
        [
            "variant",
            *(f"{whose}: {name}" for whose in ("ours", "published") for name in names),
            "ours: whole file",
        ],
        rows,
        [_finding(facts, paper, scored, whole)],
    )
    write_table(table, stem, card)


def _finding(
    facts: Provenance, paper: Published, scored: dict[str, list[str]], whole: pd.DataFrame
) -> Finding:
    def shares(cells: list[str]) -> str:
        return listed(f"{cell}%" for cell in cells)

    names, shapes = facts.representations, "labelled" if facts.cross_validated else "test"
    first, *others = dict.fromkeys([facts.decoded, *{"solo"} & scored.keys(), facts.lead])
    sentences = [
        f"From {listed(names)}, {facts.titles[first]} classifies {shares(scored[first])} of the "
        f"{shapes} shapes correctly.",
        *(f"{facts.titles[other]} scores {shares(scored[other])}." for other in others),
    ]
    by_code = [
        f"{code.title.removesuffix(' (no training)')} scores {100 * code.accuracy:.2f}%"
        for code in whole.itertuples()
    ]
    sentences.append(f"From whole files, {listed(by_code)}.")
    for share in whole.get("trained_share", pd.Series()).dropna():
        sentences.append(f"The exported model gives its trained code {share:.0%} of the weight.")
    theirs = {name: paper.cells("accuracy", "joint", name)[0] for name in names}
    theirs = {name: cell for name, cell in theirs.items() if cell != MISSING}
    published = f"{shares([*theirs.values()])} from {listed(theirs)}, {paper_data(facts)}"
    scores = {facts.titles[one]: fmean(map(float, scored[one])) for one in (first, *others)}
    task = "classification from one representation"
    return Finding(" ".join(sentences), published if theirs else "", task, scores)


def ensembles_table(
    joint: Path, ensembles: Path, published: Path, provenance: Path, stem: Path, card: Path
) -> None:
    """The paper's Table 2: the joint code beside ensembles of all the representations."""
    facts, paper = Provenance.read(provenance), Published(published)
    alone, together = read_rows(joint), read_rows(ensembles)
    rows = [
        ["Shape Unicode", name, measured(alone, name), *paper.cells("accuracy", "joint", name)]
        for name in facts.representations
    ] + [
        [title, "all", measured(together, key), *paper.cells("accuracy", "ensemble", key)]
        for key, title in ENSEMBLES.items()
    ]
    table = Table(
        "Accuracy against ensembles, % (the paper's Table 2)",
        "Shape Unicode is given one representation. The two ensembles are given all, and combine "
        "the Solo models by weighing their predictions or by joining their codes. Higher is "
        f"better. {comparison_note(facts)}",
        ["method", "input at test time", "ours", "published"],
        rows,
    )
    write_table(table, stem, card)


def transfer_classification_table(
    scores: list[Path], provenance: Path, stem: Path, card: Path
) -> None:
    """A classifier trained on one representation and tested on the others."""
    facts = Provenance.read(provenance)
    shares = {
        variant: read_rows(path).set_index(["trained_on", "tested_on"]).accuracy
        for variant, path in facts.by_variant(scores).items()
    }
    table = transfer_table("classification", facts.note("train", "test"), facts, shares)
    write_table(table, stem, card)


def confusion_figure(
    predictions: Path, provenance: Path, stem: Path, card: Path, settings: ConfusionFigureSettings
) -> None:
    """Which classes the shared classifier mistakes for which."""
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
        image = axes.imshow(shares, cmap=settings.colour_map, vmin=0, vmax=1)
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
        f"Model: {facts.titles[facts.lead]}. {facts.of(facts.lead).class_note('test')}",
        stem,
        card,
        settings.dpi,
    )
