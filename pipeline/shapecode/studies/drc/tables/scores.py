"""What the tables of matching scores share: a row for each set and method."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.matching.methods import matcher
from shapecode.matching.result import DOUBTFUL
from shapecode.report.cells import MISSING
from shapecode.report.tables import Table
from shapecode.storage.records import read_all
from shapecode.support.text import listed

# Each measure's column, and the factor that it is shown with.
MEASURES = {
    "error": ("mean error × 100, all pairs", 100),
    "flips": ("landmark error × 100, mirror images allowed", 100),
    "distortion": ("distortion × 100", 100),
    "seconds": ("CPU seconds a pair", 1),
}
FAILED = 0.1
BREAKDOWN = [
    "error on pairs used to develop Drape",
    "error on the other pairs",
    "failed pairs",
    "failed pairs with a warning",
]
HOW_TO_READ = (
    "Each row is one method on one data set, and lower is better. The error is the distance along "
    "the surface from a match to the true one, over the square root of the area. Drape was "
    f"developed on every third pair only. A pair has failed if its error is over {100 * FAILED:g}, "
    "and only Drape can warn of that."
)


def score_table(
    title: str, caption: str, measures: list[str], scores: list[Path], abouts: list[Path]
) -> Table:
    sets, rows = read_sets(abouts), []
    for (name, method), measured in read_all(scores).groupby(["set", "method"], sort=False):
        means = measured.groupby("measure").value.mean()
        cells = [
            f"{MEASURES[key][1] * means[key]:.2f}" if key in means else MISSING for key in measures
        ]
        rows.append([sets[name]["title"], matcher(method).title, *cells, *_breakdown(measured)])
    columns = ["data", "method", *(MEASURES[key][0] for key in measures), *BREAKDOWN]
    return Table(title, f"{HOW_TO_READ} {caption} {sets_note(sets, 'pairs')}", columns, rows)


def _breakdown(measured: pd.DataFrame) -> list[str]:
    pairs = measured.pivot_table("value", ["split", "source", "target"], "measure")
    means, failed = 100 * pairs.error.groupby("split").mean(), pairs[pairs.error > FAILED]
    warned = str((failed.confidence < DOUBTFUL).sum()) if "confidence" in pairs else MISSING
    cells = [
        f"{means[split]:.2f}" if split in means else MISSING for split in ("development", "rest")
    ]
    return [*cells, str(len(failed)), warned]


def scores_in_words(table: Table, measure: str) -> dict[str, str]:
    """By data set, each method's score as part of a sentence."""
    column, scored = table.columns.index(MEASURES[measure][0]), defaultdict(list)
    for row in table.rows:
        if row[column] != MISSING:
            scored[row[0]].append(f"{row[column]} for {row[1]}")
    return {title: listed(scores) for title, scores in scored.items()}
