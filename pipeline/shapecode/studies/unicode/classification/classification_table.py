"""The paper's Table 1: accuracy of each variant from each representation."""

from pathlib import Path

import pandas as pd

from shapecode.report.cells import MISSING
from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_all, read_rows
from shapecode.support.command import run_as_command
from shapecode.support.text import listed
from shapecode.studies.unicode.classification.accuracies import comparison_note, measured
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.published import Published, paper_data


def run(
    predictions: list[Path],
    untrained: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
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
    whole = read_all(untrained)
    for code in whole.itertuples():
        rows.append([code.title, *[MISSING] * (2 * len(names)), f"{100 * code.accuracy:.2f}"])
    table = Table(
        "Classification accuracy, % (the paper's Table 1)",
        "Each row is a model, and each column the representation that it is given. Higher is "
        "better. One classifier serves all representations, except in starred rows, which train "
        "one for each. In the last column, a code reads each file whole. The codes with no "
        "training take the training shapes as examples, and the exported model weighs such a code "
        "against the trained one, as `shapecode classify --model` does. " + comparison_note(facts),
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
    first, *others = dict.fromkeys([facts.decoded, facts.lead])
    sentences = [
        f"From {listed(names)}, {facts.titles[first]} classifies {shares(scored[first])} of the "
        f"{shapes} shapes correctly.",
        *(f"{facts.titles[other]} scores {shares(scored[other])}." for other in others),
    ]
    by_code = [
        f"the {code.title.partition(' (')[0].lower()} scores {100 * code.accuracy:.2f}%"
        for code in whole.itertuples()
    ]
    sentences.append(f"From whole files, {listed(by_code)}.")
    theirs = {name: paper.cells("accuracy", "joint", name)[0] for name in names}
    theirs = {name: cell for name, cell in theirs.items() if cell != MISSING}
    published = f"{shares([*theirs.values()])} from {listed(theirs)}, {paper_data(facts)}"
    return Finding(" ".join(sentences), published if theirs else "")


if __name__ == "__main__":
    run_as_command(run)
