"""Point descriptors trained on one representation and tested on the others."""

from pathlib import Path

from shapecode.report.tables import write_table
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.transfer_table import transfer_table

WITHIN = 0.05


def run(curves: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    every = read_all(curves)
    within = every[(every.error.round(3) == WITHIN) & (every.variant != LOCAL)]
    scores = {
        variant: rows.groupby(["trained_on", "tested_on"]).share.mean()
        for variant, rows in within.groupby("variant")
    }
    caption = (
        f"Keypoints within {WITHIN}, averaged over categories. {task_note(abouts, provenance)}"
    )
    facts = Provenance.read(provenance)
    write_table(transfer_table("correspondence", caption, facts, scores), stem, card)


if __name__ == "__main__":
    run_as_command(run)
