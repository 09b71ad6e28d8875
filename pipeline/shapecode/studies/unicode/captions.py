"""What the tasks' tables share: the paper's figures, and the form of a table of transfer."""

from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from shapecode.report.tables import MISSING, Table
from shapecode.storage.codes import MIX
from shapecode.studies.unicode.provenance import Provenance


class Published:
    def __init__(self, path: Path) -> None:
        self.tables: dict[str, Any] = yaml.safe_load(path.read_bytes())

    def cells(self, table: str, variant: str, source: str, count: int = 1) -> list[str]:
        found = self.tables[table].get(variant, {}).get(source)
        if found is None:
            return [MISSING] * count
        return [f"{value:.2f}" for value in (found if count > 1 else [found])]


def paper_data(facts: Provenance) -> str:
    """The end of a sentence that says what the paper measured on."""
    same = facts.title.startswith("ShapeNetCore")
    warning = "" if same else " The data differ, so these do not compare."
    return f"on ShapeNetCore's 55 classes.{warning}"


def transfer_table(
    task: str, caption: str, facts: Provenance, scores: dict[str, pd.Series]
) -> Table:
    """`scores` holds each variant's shares, indexed by what was trained on and what was tested."""
    names = facts.representations
    rows = [
        [facts.titles[variant], source, *(f"{100 * shares[source, name]:.1f}" for name in names)]
        for variant, shares in scores.items()
        for source in [*names, MIX]
    ]
    return Table(
        f"Train on one representation, test on another: {task}, %",
        "Each row trains a head on one model's codes from one representation, and each column "
        "tests it on codes from another. Where a model's codes agree, a row's figures are alike. "
        "Higher is better. In a mix, each training shape comes in one representation only. "
        + caption,
        ["code", "trained on", *(f"tested on {name}" for name in names)],
        rows,
    )
