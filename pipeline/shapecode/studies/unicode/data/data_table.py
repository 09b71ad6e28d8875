"""Where each class's shapes went."""

from pathlib import Path

import pandas as pd

from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import SPLIT_WORDS


def run(catalogue: Path, split: Path, rejected: Path, title: str, stem: Path, card: Path) -> None:
    shapes = read_rows(catalogue)
    fates = read_rows(split).set_index("id").split.map(SPLIT_WORDS).to_dict()
    fates |= dict.fromkeys(read_rows(rejected).id, "bad files")
    columns = [*SPLIT_WORDS.values(), "copies dropped", "bad files"]
    counts = pd.crosstab(
        shapes.label.replace("", "(no label)"), shapes.id.map(fates).fillna("copies dropped")
    )
    counts = counts.reindex(columns=columns, fill_value=0)
    rows = [*counts.itertuples(), ("all classes", *counts.sum())]
    table = Table(
        "Shapes by class and split",
        "How many shapes of each class went to each split, which is the same for every model. "
        "A shape is dropped as a copy when a held-out shape is equal to it in any one "
        f"representation. No readable test shape is dropped. Data: {title}.",
        ["class", *columns],
        [list(map(str, row)) for row in rows],
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
