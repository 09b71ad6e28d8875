from pathlib import Path

from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_json
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.command import run_as_command


def run(lengths: Path, provenance: Path, stem: Path, card: Path) -> None:
    rows = [[name, f"{value:.3f}"] for name, value in read_json(lengths).items()]
    caption = Provenance.read(provenance).note("test")
    write_table(Table("Length of codes", caption, ["code from", "mean"], rows), stem, card)


if __name__ == "__main__":
    run_as_command(run)
