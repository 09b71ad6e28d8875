"""The tables that compare the matchers."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.matching.methods import matcher
from shapecode.matching.result import DOUBTFUL
from shapecode.metrics.intervals import mean_and_margin
from shapecode.report.tables import INTERVAL, MISSING, Finding, Table, write_table
from shapecode.storage.records import read_all, read_rows
from shapecode.studies.drc.files import read_sets, sets_note
from shapecode.support.text import listed
from shapecode.support.types import Json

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
MAX_FINDINGS = 2
PUBLISHED = {
    "SCAPE": "DRC gains a little over RAVAC. Blended Intrinsic Maps scores 8.7.",
    "TOSCA": "DRC gains much over RAVAC. Blended Intrinsic Maps scores 3.1.",
}
DISTORTION_PUBLISHED = (
    "DRC's is almost 3 times lower than RAVAC's on Kicker, whose arms fuse with the body."
)
FUSED = "TOPKIDS"  # which stands in for Kicker
KEYS = ["rule", "method", "anchors"]
BASELINE = ("ours", "RAVAC-style", "all")
RIGHT_PARTS = {
    "right_anchors": "anchors on the right part, %",
    "right_sparse": "sparse matches on the right part, %",
}
DISSECTED_ERRORS = ("flips", "distortion")  # a set has the second if it has no landmarks


def score_table(
    title: str, caption: str, measures: list[str], scores: list[Path], abouts: list[Path]
) -> Table:
    """A row for each set and method, with the mean of each of the `measures`."""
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


def findings_by_set(table: Table, measure: str, name: str) -> dict[str, Finding]:
    """Each method's score, where less is better. `name` is the measure's in a sentence."""
    column, sets = table.columns.index(MEASURES[measure][0]), defaultdict[str, Json](dict)
    for row in table.rows:
        if row[column] != MISSING:
            sets[row[0]][row[1]] = row[column]
    return {
        title: Finding(
            f"On {title}, the {name} is {listed(f'{cells[one]} for {one}' for one in cells)}.",
            task=f"matching {title}",
            scores={method: -float(cell) for method, cell in cells.items()},
        )
        for title, cells in sets.items()
    }


def matching_error_table(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    """Mean geodesic error on whole shapes, by the Princeton protocol."""
    seconds = [
        f"{row['seconds_per_mesh']:.1f} on {row['title']}" for row in read_sets(abouts).values()
    ]
    caption = (
        "It is measured at 1,024 points a pair, or at all known matches if a set has only some, on "
        "meshes that were shuffled and moved. A map that swaps left and right counts as wrong, "
        "except in the landmark error, which takes the better of the true and the mirrored answer. "
        "A pair's time leaves out the analysis of each mesh, which takes these CPU seconds: "
        f"{listed(seconds)}."
    )
    pairs = read_all(scores).query("method == 'bim'")
    if (pairs.measure == "published").any():
        values = pairs.pivot(index=["set", "source", "target"], columns="measure", values="value")
        gaps = 100 * (values.error - values.published).abs().dropna()
        caption += (
            f" On {len(gaps)} pairs, our scores of Blended Intrinsic Maps differ from its "
            f"published ones by {gaps.mean():.2f} on average and {gaps.max():.2f} at most."
        )
    measures = ["error", "flips", "seconds"]
    table = score_table("Matching error", caption, measures, scores, abouts)
    found = findings_by_set(table, "error", "mean geodesic error × 100 of a match")
    findings = [one._replace(published=PUBLISHED.get(title, "")) for title, one in found.items()]
    del findings[MAX_FINDINGS:]
    write_table(table._replace(findings=findings), stem, card)


def distortion_table(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    """DRC's Table 2: isometric distortion, with the true error beside it."""
    table = score_table(
        "Isometric distortion (the DRC paper's Table 2)",
        "Distortion is how much the distances between matched points differ on the two shapes. It "
        "needs no ground truth and cannot see a mirrored map, so the error stands beside it. "
        f"Published: {DISTORTION_PUBLISHED}",
        ["distortion", "error"],
        scores,
        abouts,
    )
    fused = findings_by_set(table, "distortion", "distortion × 100 of the matches").get(FUSED)
    findings = [fused._replace(published=DISTORTION_PUBLISHED)] if fused else []
    write_table(table._replace(findings=findings), stem, card)


def partial_error_table(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    """Mean geodesic error of matching a part to a whole."""
    table = score_table(
        "Part-to-whole matching error",
        "Here a part of a shape is matched to a whole one, whose area is the one that counts. No "
        "method is told the part's scale.",
        ["error", "seconds"],
        scores,
        abouts,
    )
    write_table(table, stem, card)


def drc_dissected_table(dissection: Path, abouts: list[Path], stem: Path, card: Path) -> None:
    """What DRC's labels are worth, apart from its number of anchors."""
    sets, rows = read_sets(abouts), []
    for name, scores in read_rows(dissection).groupby("set", sort=False):
        groups = dict(iter(scores.groupby(KEYS, sort=False)))
        for key, own in groups.items():
            gains = own.error.reset_index(drop=True) - groups[BASELINE].error.to_numpy()
            errors = (own.error[own.measure == measure] for measure in DISSECTED_ERRORS)
            cells = map(_with_interval, [*(own[one] for one in RIGHT_PARTS), *errors, gains])
            rows.append([sets[name]["title"], *map(str, key), f"{own.features.mean():.1f}", *cells])
    table = Table(
        "DRC taken apart",
        "Each row changes the rule that stops the detection of feature points, the use of labels, "
        "or how many anchors the rest is matched from. DRC as published has labels and three "
        "anchors, and RAVAC has all. A checked triplet is the least distorting of the 40 cheapest, "
        "which is not in the paper. Parts are head, hand, foot, tail and body. A lower error is "
        "better. After ± stands half of the 95% interval over pairs; the last column compares "
        "each pair with itself, by distortion where a set has no landmarks. "
        "Labels come from SVMs that saw these sets, but neither mesh's "
        f"fold. {sets_note(sets, 'pairs')}",
        [
            "data",
            "stopping rule",
            "method",
            "anchors",
            "feature points",
            *RIGHT_PARTS.values(),
            *(MEASURES[one][0] for one in DISSECTED_ERRORS),
            "error minus RAVAC's",
        ],
        rows,
        spread=INTERVAL,
    )
    write_table(table, stem, card)


def _with_interval(cells: pd.Series) -> str:
    values = pd.to_numeric(cells).dropna().to_numpy()
    if not len(values):
        return MISSING
    mean, half = mean_and_margin(100 * values[None])
    return f"{mean:.1f} ± {half:.1f}" if np.isfinite(half) else f"{mean:.1f}"
