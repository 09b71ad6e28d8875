"""The paper's Table 2: the joint code beside ensembles of all the representations."""

from pathlib import Path

from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.classification.accuracies import comparison_note, measured
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.published import Published

ENSEMBLES = {"fusion": "Weighted fusion", "concatenation": "Code concatenation"}


def run(
    joint: Path, ensembles: Path, published: Path, provenance: Path, stem: Path, card: Path
) -> None:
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


if __name__ == "__main__":
    run_as_command(run)
