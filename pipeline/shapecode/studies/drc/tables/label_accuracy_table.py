"""DRC's Table 1: how often a feature point gets its true label."""

from pathlib import Path

import pandas as pd

from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.cells import MISSING
from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command

PUBLISHED = "100% on clean meshes."
SVMS = {
    "mesh": "trained without this mesh",
    "class": "trained without its class",
    "shipped": "trained on generated creatures",
}


def run(predictions: Path, abouts: list[Path], stem: Path, card: Path) -> None:
    sets, predicted = read_sets(abouts), read_rows(predictions)
    rows = []
    for name, about in sets.items():
        every = predicted[predicted.set == name]
        for title, points in (("all", every), ("not on the body", every[every.part != "body"])):
            count = str((points.svm == "mesh").sum())
            rows.append(
                [about["title"], title, count, *(_share(points[points.svm == svm]) for svm in SVMS)]
            )
    table = Table(
        "Label accuracy, % (the DRC paper's Table 1)",
        "DRC's support vector machine (SVM) labels each feature point as head, hand, foot, tail or "
        "body, and the table says how often it is right. The first two SVMs learn from the sets "
        "with landmarks, less the mesh's fold or its whole class. The third is the one that "
        f"`shapecode match` uses. Published: {PUBLISHED} {sets_note(sets, 'meshes')}",
        ["data", "feature points", "count", *SVMS.values()],
        rows,
        [_finding(*rows[0])],
    )
    write_table(table, stem, card)


def _finding(
    title: str, _points: str, _count: str, by_mesh: str, by_class: str, _shipped: str
) -> Finding:
    harder = f", and {by_class}% if it has not seen their class" * (by_class != MISSING)
    return Finding(
        f"On {title}, DRC labels {by_mesh}% of feature points correctly{harder}.", PUBLISHED
    )


def _share(points: pd.DataFrame) -> str:
    return f"{100 * (points.part == points.predicted).mean():.1f}" if len(points) else MISSING


if __name__ == "__main__":
    run_as_command(run)
