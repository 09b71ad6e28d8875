"""What the tables of transfer share: a row for each code and what its head trained on."""

import pandas as pd

from shapecode.report.tables import Table
from shapecode.storage.codes import MIX
from shapecode.studies.unicode.provenance import Provenance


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
