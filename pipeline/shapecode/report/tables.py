"""Write one table as CSV, Markdown and LaTeX, and as a card for the report.

Cells are text, as they are printed.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from shapecode.report.latex import latex_table
from shapecode.storage.records import write_json
from shapecode.support.text import csv_line, listed

MISSING = "–"
NUMERAL = r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?(?:e[-+]\d+)?"
NUMBER = re.compile(rf"({NUMERAL})(?: ± ({NUMERAL}))?")
DEVIATION, INTERVAL = "deviation", "95% half-interval"  # what may follow ±


def is_blank(cell: str) -> bool:
    """Whether the cell holds no value."""
    return cell in (MISSING, "", "nan", "nan ± nan")


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether every cell is a number or blank."""
    return all(is_blank(cell) or NUMBER.fullmatch(cell) for cell in cells)


def value_and_spread(cell: str) -> tuple[str, str]:
    """As a program reads them. Both are empty for a blank, and a lone value has no spread."""
    found = NUMBER.fullmatch(cell)
    value, spread = found.groups("0") if found else ("", "")
    return value.replace(",", ""), spread.replace(",", "")


def spread_column(column: str, kind: str) -> str:
    """The heading of the column that holds another's spread over seeds."""
    return f"{column} ({kind})"


class Finding(NamedTuple):
    """What a table shows, in sentences for the report's opening.

    Several seeds' numbers are merged, so a seed must change no word. The winner is therefore
    named last, from each method's `scores`, which are signed so that more is better.
    """

    ours: str
    published: str = ""
    task: str = ""
    scores: Mapping[str, float] = {}

    @property
    def winner(self) -> str:
        if len(self.scores) < 2:
            return ""
        best = [name for name, one in self.scores.items() if one == max(self.scores.values())]
        return f"Best score in {self.task}: {listed(best)}."


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: list[list[str]]
    findings: Sequence[Finding] = ()
    spread: str = DEVIATION  # what the number after a cell's ± is

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def is_numeric(self, index: int) -> bool:
        """The first column names the rows, even if a user's classes are numbered."""
        return index > 0 and bool(self.rows) and are_numbers(self.column(index))

    @property
    def alignment(self) -> list[str]:
        return ["right" if self.is_numeric(at) else "left" for at in range(len(self.columns))]

    def without_blank_columns(self) -> "Table":
        kept = [
            index
            for index in range(len(self.columns))
            if not (self.is_numeric(index) and all(map(is_blank, self.column(index))))
        ]
        columns, *rows = ([line[index] for index in kept] for line in [self.columns, *self.rows])
        return self._replace(columns=columns, rows=rows)


def write_table(table: Table, stem: Path, card: Path) -> None:
    """The CSV keeps blank columns, so that a program finds the same ones in every study."""
    with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        file.writelines(map(csv_line, zip(*_fields(table), strict=True)))
    shown = table.without_blank_columns()
    stem.with_suffix(".md").write_text(_markdown(shown), encoding="utf-8")
    lines, caption = [shown.columns, *shown.rows], f"{shown.title}. {shown.caption}"
    latex = latex_table(stem.name, caption, shown.alignment, lines)
    stem.with_suffix(".tex").write_text(latex, encoding="utf-8")
    write_json(card, table._asdict() | {"name": stem.name})


def table_of(card: dict) -> Table:
    """The table that a card was written from."""
    table = Table(**{key: card[key] for key in Table._fields if key in card})
    return table._replace(findings=[Finding(*finding) for finding in table.findings])


def _fields(table: Table) -> list[list[str]]:
    """The CSV's columns, each under its heading."""
    fields = []
    for index, heading in enumerate(table.columns):
        cells = table.column(index)
        if not table.is_numeric(index):
            fields.append([heading, *("" if cell == MISSING else cell for cell in cells)])
            continue
        values, spreads = zip(*map(value_and_spread, cells), strict=True)
        fields.append([heading, *values])
        if any("±" in cell for cell in cells):
            fields.append([spread_column(heading, table.spread), *spreads])
    return fields


def _markdown(table: Table) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    header, *rows = ([plain(cell) for cell in row] for row in [table.columns, *table.rows])
    alignment = table.alignment if rows else None
    grid = tabulate(rows, header, "pipe", disable_numparse=True, colalign=alignment)
    return f"**{plain(table.title)}.** {plain(table.caption)}\n\n{grid}\n"
