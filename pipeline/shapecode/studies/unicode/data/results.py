"""The tables of the data: what became of each file."""

from pathlib import Path

import pandas as pd

from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.provenance import SPLIT_WORDS
from shapecode.support.text import counted


def data_table(
    catalogue: Path, split: Path, rejected: Path, title: str, stem: Path, card: Path
) -> None:
    """Where each class's shapes went."""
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


def bad_files_table(rejected: Path, title: str, stem: Path, card: Path) -> None:
    """The files that could not be read."""
    rows = read_rows(rejected).to_numpy().tolist()
    caption = "No model saw these shapes, for the cause given." if rows else "Every file was read."
    found = [Finding(f"{counted(len(rows), 'file')} could not be used; see tables/bad_files.csv.")]
    table = Table(
        "Bad files", f"{caption} Data: {title}.", ["shape", "cause"], rows, found if rows else []
    )
    write_table(table, stem, card)
