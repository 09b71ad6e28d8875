"""The claims of the DRC paper, from each pair's scores. Our copy of it has no tables' values."""

from collections.abc import Iterator

import pandas as pd

from shapecode.studies.verdicts import MARGIN, Claim, data_note
from shapecode.support.types import Json

PAPER = "DRC"
FLIPS, DISTORTION = "landmark error × 100, mirror images allowed", "distortion × 100"
# By our set: the paper's data, the measure, and how much the paper says that DRC gains.
AGAINST_RAVAC = {
    "scape": ("SCAPE", "flips", "a little"),
    "tosca": ("TOSCA", "flips", "by far"),
    "creatures": ("SCAPE or TOSCA", "flips", "on whole shapes"),
    "samba": ("Dancing Woman", "distortion", "on a captured dancer"),
    "topkids": ("Kicker", "distortion", "where limbs fuse"),
}
TITLES = {"flips": FLIPS, "distortion": DISTORTION}


def label_claims(predictions: pd.DataFrame, sets: dict[str, Json]) -> Iterator[Claim]:
    """Table 1. Its effect is the accuracy itself."""
    for name, (theirs, measure, _) in AGAINST_RAVAC.items():
        points = predictions[(predictions.set == name) & (predictions.svm == "mesh")]
        if name in sets and measure == "flips" and len(points):
            right = (points.part == points.predicted).groupby(points.mesh).mean().to_numpy()
            text, data = "Labels are no worse than perfect", data_note(sets[name]["title"], theirs)
            yield Claim(PAPER, text, "labels right, %", data, 100 * right[None], 100, 100 - MARGIN)


def matching_claims(scores: pd.DataFrame, sets: dict[str, Json]) -> Iterator[Claim]:
    """Figures 8 to 10 and Table 2."""

    def errors(name: str, measure: str) -> pd.DataFrame:
        own = scores[(scores.set == name) & (scores.measure == measure)]
        return 100 * own.pivot_table("value", ["noise", "source", "target"], "method")

    for name in filter(sets.get, AGAINST_RAVAC):
        theirs, measure, how = AGAINST_RAVAC[name]
        table, data = errors(name, measure), data_note(sets[name]["title"], theirs)
        rivals = {"ravac": f"DRC beats RAVAC {how}", "drc_unlabelled": "Labels help DRC"}
        for rival, text in rivals.items():
            if {"drc", rival} <= set(table):
                yield Claim(
                    PAPER, text, TITLES[measure], data, (table[rival] - table.drc).to_numpy()[None]
                )
    if "noise" in sets and "drc" in (table := errors("noise", "flips")):
        # A noisy mesh's name is the clean one's and its level, so both sort alike.
        clean, *noisy = (level.to_numpy() for _, level in table.drc.groupby("noise"))
        if noisy:
            data = data_note(sets["noise"]["title"], "the paper's noise")
            yield Claim(
                PAPER,
                "DRC is no worse under noise",
                FLIPS,
                data,
                (clean - noisy[-1])[None],
                None,
                -MARGIN,
            )
