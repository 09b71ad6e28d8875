"""A classifier trained on one representation and tested on the others."""

from pathlib import Path

from shapecode.report.tables import write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.transfer_table import transfer_table


def run(scores: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    facts = Provenance.read(provenance)
    shares = {
        variant: read_rows(path).set_index(["trained_on", "tested_on"]).accuracy
        for variant, path in facts.by_variant(scores).items()
    }
    table = transfer_table("classification", facts.note("train", "test"), facts, shares)
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
