"""Part decoders trained on one representation and tested on the others."""

from pathlib import Path

from shapecode.storage.provenance import Provenance
from shapecode.storage.records import read_all
from shapecode.storage.task_notes import task_note
from shapecode.support.command import run_as_command
from shapecode.tables.transfers import transfer_table
from shapecode.tables.writing import write_table


def run(scores: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    shares = {
        variant: rows.groupby(["trained_on", "tested_on"]).accuracy.mean()
        for variant, rows in read_all(scores).query("head == 'points'").groupby("owner")
    }
    caption = f"Point accuracy over all shapes. {task_note(abouts, provenance)}"
    names = Provenance.read(provenance).representations
    write_table(transfer_table("segmentation", caption, names, shares), stem, card)


if __name__ == "__main__":
    run_as_command(run)
