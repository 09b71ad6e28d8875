"""The files that could not be read."""

from pathlib import Path

from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.text import counted


def run(rejected: Path, title: str, stem: Path, card: Path) -> None:
    rows = read_rows(rejected).to_numpy().tolist()
    caption = "No model saw these shapes, for the cause given." if rows else "Every file was read."
    found = [Finding(f"{counted(len(rows), 'file')} could not be used; see tables/bad_files.csv.")]
    table = Table(
        "Bad files", f"{caption} Data: {title}.", ["shape", "cause"], rows, found if rows else []
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
