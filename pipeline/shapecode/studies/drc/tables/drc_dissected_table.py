"""What DRC's labels are worth, apart from its number of anchors."""

from pathlib import Path

import pandas as pd
from scipy.stats import t

from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.cells import INTERVAL
from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command

KEYS = ["rule", "method", "anchors"]
BASELINE = ("ours", "RAVAC-style", "all")
MEASURES = {
    "right_anchors": "anchors on the right part, %",
    "right_sparse": "sparse matches on the right part, %",
    "flips": "landmark error × 100, mirror images allowed",
}


def run(dissection: Path, abouts: list[Path], stem: Path, card: Path) -> None:
    sets, rows = read_sets(abouts), []
    for name, scores in read_rows(dissection).groupby("set", sort=False):
        groups = dict(iter(scores.groupby(KEYS, sort=False)))
        for key, own in groups.items():
            gains = own.flips.reset_index(drop=True) - groups[BASELINE].flips.to_numpy()
            cells = [*(_with_interval(own[measure]) for measure in MEASURES), _with_interval(gains)]
            rows.append([sets[name]["title"], *map(str, key), f"{own.features.mean():.1f}", *cells])
    table = Table(
        "DRC taken apart",
        "Each row changes the rule that stops the detection of feature points, the use of labels, "
        "or how many anchors the rest is matched from. DRC as published has labels and three "
        "anchors, and RAVAC has all. Parts are head, hand, foot, tail and body. A lower error is "
        "better. After ± stands half of the 95% interval over pairs; the last column compares "
        "each pair with itself. Labels come from SVMs that saw these sets, but neither mesh's "
        f"fold. {sets_note(sets, 'pairs')}",
        [
            "data",
            "stopping rule",
            "method",
            "anchors",
            "feature points",
            *MEASURES.values(),
            "error minus RAVAC's",
        ],
        rows,
        spread=INTERVAL,
    )
    write_table(table, stem, card)


def _with_interval(values: pd.Series) -> str:
    half = t.ppf(0.975, len(values) - 1) * values.sem() if len(values) > 1 else 0
    return f"{100 * values.mean():.1f} ± {100 * half:.1f}"


if __name__ == "__main__":
    run_as_command(run)
