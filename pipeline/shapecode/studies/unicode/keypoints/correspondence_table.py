"""Keypoint transfer in figures, by category."""

from pathlib import Path

import numpy as np

from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.text import listed
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.keypoints.methods import METHODS_NOTE, correspondence_methods
from shapecode.studies.unicode.provenance import Provenance


def run(curves: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    every, rows = read_all(curves), []
    methods = correspondence_methods(Provenance.read(provenance))
    for about, group in every.groupby(["data", "label", "teacher", "shapes"], sort=False):
        means = group.groupby(["variant", "trained_on", "tested_on"])["mean"].first()
        rows.append([*map(str, about), *(f"{100 * means[key]:.2f}" for key in methods.values())])
    table = Table(
        "Keypoint error × 100",
        "Each shape's keypoints are carried to every other shape of its category. The error is "
        "the mean distance to the true keypoint, over the diagonal of the target's box. Lower is "
        f"better. {METHODS_NOTE} " + task_note(abouts, provenance),
        ["data", "category", "trained on", "shapes", *methods],
        rows,
        [_finding(list(methods), rows)],
    )
    write_table(table, stem, card)


def _finding(methods: list[str], rows: list[list[str]]) -> Finding:
    means = np.array([row[-len(methods) :] for row in rows], float).mean(axis=0)
    ways = {
        "bent onto peers": "by bending them onto peers (ours)",
        "joint: points": "with the paper's head",
        "nearest in space": "by taking the nearest point in space",
    }
    errors = [
        f"{means[methods.index(key)]:.1f} {way}" for key, way in ways.items() if key in methods
    ]
    return Finding(
        f"Keypoints carried between shapes have a mean error × 100 of {listed(errors)}, averaged "
        "over categories."
    )


if __name__ == "__main__":
    run_as_command(run)
