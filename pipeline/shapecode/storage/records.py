"""Small CSV and JSON files passed between stages."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from shapecode.support.text import escape_formula, unescape_formula

# A class named "02691156" or "NA" must stay text.
TEXT_COLUMNS = (
    *("id", "label", "subclass", "predicted", "path", "cause"),
    *("mesh", "group", "origin", "part", "source", "target"),
    *("key", "content", "teacher", "method", "title"),
)


def read_rows(path: Path) -> pd.DataFrame:
    """The table that `write_rows` wrote. Names and labels stay text."""
    # A file's name need not be UTF-8.
    kinds = dict.fromkeys(TEXT_COLUMNS, str)
    rows = pd.read_csv(path, dtype=kinds, keep_default_na=False, encoding_errors="surrogateescape")
    return _with_text(rows, unescape_formula)


def read_all(paths: list[Path]) -> pd.DataFrame:
    """Several such tables, end to end."""
    return pd.concat(map(read_rows, paths), ignore_index=True)


def write_rows(path: Path, rows: Any, columns: list[str] | None = None) -> None:
    """Write a CSV in which no text can be taken for a spreadsheet's formula."""
    table = _with_text(pd.DataFrame(rows, columns=columns), escape_formula)
    # With this line ending, a carriage return in a cell is quoted too.
    table.to_csv(path, index=False, errors="surrogateescape", lineterminator="\r\n")


def _with_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(cell: Any) -> Any:
        return change(str(cell)) if isinstance(cell, str | Path) else cell

    table = table.rename(columns=changed)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(changed)
    return table


def read_json(path: Path) -> Any:
    """The file's value."""
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    """Write the value, with its keys sorted."""
    path.write_text(json.dumps(value, indent=1, sort_keys=True) + "\n")
