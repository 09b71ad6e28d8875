"""Point descriptors trained on one representation and tested on the others."""

from pathlib import Path

from shapecode.storage.provenance import Provenance
from shapecode.storage.records import read_all
from shapecode.storage.task_methods import LOCAL
from shapecode.storage.task_notes import task_note
from shapecode.support.command import run_as_command
from shapecode.tables.transfers import transfer_table
from shapecode.tables.writing import write_table

WITHIN = 0.05


def run(curves: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    every = read_all(curves)
    within = every[(every.error.round(3) == WITHIN) & (every.owner != LOCAL)]
    scores = {
        variant: rows.groupby(["trained_on", "tested_on"]).share.mean()
        for variant, rows in within.groupby("owner")
    }
    caption = (
        f"Keypoints within {WITHIN}, averaged over categories. {task_note(abouts, provenance)}"
    )
    names = Provenance.read(provenance).representations
    write_table(transfer_table("correspondence", caption, names, scores), stem, card)


if __name__ == "__main__":
    run_as_command(run)
