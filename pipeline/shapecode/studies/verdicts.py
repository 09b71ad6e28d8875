"""A claim of a paper, and the table that says which claims hold."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from shapecode.metrics.intervals import mean_and_margin
from shapecode.report.tables import MISSING, Finding, Table
from shapecode.support.text import counted
from shapecode.support.types import Array

MARGIN = 1.0  # what "no worse" allows, in the measure's points
HELD, NOT_HELD, UNDECIDED = "held", "not held", "undecided"
COLUMNS = [
    "paper",
    "claim",
    "verdict",
    "our effect",
    "from",
    "to",
    "published effect",
    "measure",
    "data",
]


class Claim(NamedTuple):
    """That an effect is above `threshold`. An effect is signed so that more favours the claim."""

    paper: str
    text: str
    measure: str
    data: str
    effects: Array  # (seeds, test cases), each a difference between two methods on that case
    published: float | None = None
    threshold: float = 0

    @property
    def verdict(self) -> str:
        mean, margin = mean_and_margin(self.effects)
        if mean - margin > self.threshold:
            return HELD
        return NOT_HELD if mean + margin < self.threshold else UNDECIDED

    def row(self) -> list[str]:
        mean, margin = mean_and_margin(self.effects)
        numbers = [mean, mean - margin, mean + margin, self.published]
        cells = [
            MISSING if one is None or not np.isfinite(one) else f"{one:.2f}" for one in numbers
        ]
        return [self.paper, self.text, self.verdict, *cells, self.measure, self.data]


def data_note(ours: str, theirs: str) -> str:
    """Our data's title, and the paper's if that differs."""
    return (
        ours
        if ours.partition(" ")[0] == theirs and "categories" not in ours
        else f"{ours}, not {theirs}"
    )


def verdict_table(claims: list[Claim], notes: str) -> Table:
    """A row for each claim, and a finding for each paper. `notes` name the data and hardware."""
    seeds = max((len(claim.effects) for claim in claims), default=1)
    over = (
        f"and over {seeds} seeds of training"
        if seeds > 1
        else "but not over seeds of training, as there is one"
    )
    findings = []
    for paper in dict.fromkeys(claim.paper for claim in claims):
        counts = Counter(claim.verdict for claim in claims if claim.paper == paper)
        findings.append(
            Finding(
                f"Of {counted(counts.total(), 'claim')} of the {paper} paper, {counts[HELD]} held, "
                f"{counts[NOT_HELD]} did not, and {counts[UNDECIDED]} stayed undecided."
            )
        )
    return Table(
        "The papers' claims",
        "An effect is the difference that a claim is about, signed so that more favours the claim. "
        f"Its 95% interval is paired over test shapes or pairs, {over}. A claim is held if the "
        "whole interval agrees with it, and not held if none of it does. No worse means by at most "
        f"{MARGIN:g} point. No interval is corrected for the number of claims. Where the data are "
        f"not the paper's, a verdict says only whether its claim carries over. {notes}",
        COLUMNS,
        [claim.row() for claim in claims],
        findings,
    )
