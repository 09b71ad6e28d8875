"""Results folders side by side: the settings that differ, and every table's numbers."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from shapecode.report.tables import (
    DEVIATION,
    INTERVAL,
    are_numbers,
    is_blank,
    spread_column,
    value_and_spread,
)
from shapecode.storage.run_record import read_runs, without_redraws
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.text import differing_settings
from shapecode.support.types import Json

Row = dict[str, str]


class Value(NamedTuple):
    mean: float
    spread: float | None  # the deviation over seeds, or what else the table gives after ±
    text: str


class Line(NamedTuple):
    """One cell of a table, in each folder. A folder that lacks it has None."""

    row: str
    column: str
    values: list[Value | None]


class Comparison(NamedTuple):
    folders: list[Path]
    runs: list[Json | None]  # the record of each folder's last run
    settings: dict[str, list[Any]]  # those that differ, by dotted name
    tables: dict[str, list[Line]]
    notes: list[str]


def compare(*folders: str | Path) -> Comparison:
    """Each folder is a study's results, such as results/open."""
    paths = [Path(folder).expanduser() for folder in folders]
    if len(paths) < 2:
        raise ShapecodeError("give two or more results folders to compare")
    for path in paths:
        if not any(path.glob("tables/*.csv")) and not read_runs(path):
            raise BadFileError(path, "holds no results; give a study's folder, as in results/demo")
    histories = [without_redraws(read_runs(path)) for path in paths]
    runs = [history[-1] if history else None for history in histories]
    known = [run["settings"] | {"results": None} for run in runs if run]
    differing = {name: iter(values) for name, values in differing_settings(known).items()}
    settings = {name: [run and next(each) for run in runs] for name, each in differing.items()}
    names = sorted({file.stem for path in paths for file in path.glob("tables/*.csv")})
    tables = {
        name: _lines([_read(path / f"tables/{name}.csv") for path in paths]) for name in names
    }
    notes = [
        f"{path} {doubt}"
        for path, runs in zip(paths, histories, strict=True)
        if (doubt := _doubt(runs))
    ]
    return Comparison(
        paths, runs, settings, {name: lines for name, lines in tables.items() if lines}, notes
    )


def _doubt(runs: list[Json]) -> str:
    """Why a folder's tables may not be those of its last settings."""
    if not runs:
        return "has no record of its settings, as an earlier release made it."
    whole = [
        at for at, run in enumerate(runs) if run["whole_study"] and run["outcome"] == "finished"
    ]
    since = [run["settings"] | {"compute": None} for run in runs[max(whole, default=0) :]]
    if differing_settings(since):
        return (
            "may hold tables of earlier settings, as its last run did not finish the whole study."
        )
    return ""


def _read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadFileError(path, f"is not a table as shapecode writes it ({error})") from None
    if any(len(row) < 2 or None in row or None in row.values() for row in rows):
        raise BadFileError(path, "is not a table as shapecode writes it, with commas between cells")
    return rows


def _lines(tables: list[list[Row]]) -> list[Line]:
    """Rows are paired by their text cells, and columns by their headings."""
    every = [row for table in tables for row in table]
    headings = list(dict.fromkeys(heading for row in every for heading in row))
    spreads = {spread_column(one, kind) for one in headings for kind in (DEVIATION, INTERVAL)}
    numeric = [one for one in headings[1:] if are_numbers(row.get(one, "") for row in every)]
    keyed = [_by_name(table, [one for one in headings if one not in numeric]) for table in tables]
    lines = [
        Line(name, column, [_value(rows.get(name, {}), column) for rows in keyed])
        for name in dict.fromkeys(name for rows in keyed for name in rows)
        for column in numeric
        if column not in spreads
    ]
    return [line for line in lines if any(line.values)]


def _by_name(rows: list[Row], keys: list[str]) -> dict[str, Row]:
    named, seen = {}, Counter[str]()
    for row in rows:
        name = ", ".join(filter(None, map(row.get, keys)))
        seen[name] += 1
        named[f"{name} ({seen[name]})" if seen[name] > 1 else name] = row
    return named


def _value(row: Row, column: str) -> Value | None:
    if is_blank(text := row.get(column, "")):
        return None
    for kind in (DEVIATION, INTERVAL):
        if spread := row.get(spread_column(column, kind)):
            text += f" ± {spread}"
    mean, spread = value_and_spread(text)
    return Value(float(mean), float(spread) if "±" in text else None, text)
