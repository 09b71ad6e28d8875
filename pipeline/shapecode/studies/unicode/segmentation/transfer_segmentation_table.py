"""Part decoders trained on one representation and tested on the others."""

from pathlib import Path

from shapecode.report.tables import write_table
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.transfer_table import transfer_table


def run(scores: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    shares = {
        variant: rows.groupby(["trained_on", "tested_on"]).accuracy.mean()
        for variant, rows in read_all(scores).query("head == 'cloud'").groupby("variant")
    }
    caption = f"Point accuracy over all shapes. {task_note(abouts, provenance)}"
    facts = Provenance.read(provenance)
    write_table(transfer_table("segmentation", caption, facts, shares), stem, card)


if __name__ == "__main__":
    run_as_command(run)
