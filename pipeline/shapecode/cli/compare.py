"""Print the settings that differ between results folders, and their tables side by side."""

from pathlib import Path

from tabulate import tabulate

from shapecode.report.comparing import Comparison, Line, compare
from shapecode.report.tables import MISSING
from shapecode.support.errors import ShapecodeError
from shapecode.support.text import listed


def run(folders: list[Path], tables: list[str] | None) -> int:
    """Print how the `folders` differ, in all their tables or those named. Gives the exit status."""
    compared = compare(*folders)
    if unknown := sorted(set(tables or []) - compared.tables.keys()):
        raise ShapecodeError(
            f"no folder has the table {unknown[0]}; they have {listed(compared.tables)}"
        )
    names, same = list(map(str, folders)), []
    for note in compared.notes:
        print(f"Note: {note}")
    _print("Runs", ["", *names], _runs(compared))
    if compared.settings:
        rows = [
            [name, *(MISSING if one is None else str(one) for one in values)]
            for name, values in compared.settings.items()
        ]
        _print("Settings that differ", ["setting", *names], rows)
    elif all(compared.runs):
        print("The settings are the same.\n")
    change = ["change"] if len(names) == 2 else []
    for name in tables or compared.tables:
        lines = compared.tables[name]
        if tables or any(len(set(line.values)) > 1 for line in lines):
            _print(f"Table {name}", ["row", "column", *names, *change], list(map(_cells, lines)))
        else:
            same.append(name)
    if same:
        print(f"These tables are the same in every folder; --table prints one: {listed(same)}.")
    return 0


def _runs(compared: Comparison) -> list[list[str]]:
    facts = [
        run
        and {
            "version": run["version"],
            "commit": run["commit"][:12] if run["commit"][:12].isalnum() else MISSING,
            "started": run["started"][:16].replace("T", " "),
            "seeds (± is the deviation over them)": ", ".join(map(str, run["settings"]["seeds"])),
        }
        for run in compared.runs
    ]
    titles = next(filter(None, facts), {})
    return [[title, *(one[title] if one else MISSING for one in facts)] for title in titles]


def _cells(line: Line) -> list[str]:
    cells = [line.row, line.column, *(value.text if value else MISSING for value in line.values)]
    match line.values:
        case [first, second] if first and second:
            change = round(second.mean - first.mean, 10)
            cells.append(f"{change:+g}" if change else "")
    return cells


def _print(title: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"{title}\n{tabulate(rows, header, disable_numparse=True)}\n")
