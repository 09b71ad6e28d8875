"""Small CSV and JSON files passed between stages."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

# A class named "02691156" or "NA" must stay text.
TEXT_COLUMNS = (
    *("id", "label", "subclass", "predicted", "path", "cause"),
    *("mesh", "group", "origin", "part", "source", "target"),
    *("key", "content", "teacher"),
)


def read_rows(path: Path) -> pd.DataFrame:
    # A file's name need not be UTF-8.
    kinds = dict.fromkeys(TEXT_COLUMNS, str)
    return pd.read_csv(path, dtype=kinds, keep_default_na=False, encoding_errors="surrogateescape")


def read_all(paths: list[Path]) -> pd.DataFrame:
    return pd.concat(map(read_rows, paths), ignore_index=True)


def write_rows(path: Path, rows: Any, columns: list[str] | None = None) -> None:
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False, errors="surrogateescape")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1, sort_keys=True) + "\n")
