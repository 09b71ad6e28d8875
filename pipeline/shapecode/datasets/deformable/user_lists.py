"""Landmarks and labels, as people type them and spreadsheets save them."""

import csv
import re
from pathlib import Path

import numpy as np

from shapecode.datasets.spreadsheets import SEPARATORS, read_user_text
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")  # not a spreadsheet's #REF!
ENDS = ("source", "target")


def read_landmarks(path: Path, counts: list[int]) -> Array:
    """Rows of (source vertex, target vertex), for meshes with these numbers of vertices."""
    rows: list[list[int]] = []
    lines, order = _after_header(_filled_lines(path))
    for number, line in lines:
        words = re.findall(rf"[^\s\"'{SEPARATORS}]+", COMMENT.sub("", line))
        numbers = [word for word in words if NUMBER.fullmatch(word)]
        if not words or not (rows or numbers):  # a title
            continue
        # A name may follow. "1.000" is a thousand in some countries.
        values = [float(word) for word in numbers if not re.fullmatch(r"\d+\.000", word)]
        if len(values) != 2 or numbers != words[:2] or not all(map(float.is_integer, values)):
            raise BadFileError(path, f"line {number} is not two vertex indices: {line[:60]!r}")
        rows.append([int(values[column]) for column in order])
        for end, index, count in zip(ENDS, rows[-1], counts, strict=True):
            if not 0 <= index < count:
                cause = f"the {end}'s vertices run from 0 to {count - 1}, so it has no {index}"
                raise BadFileError(path, f"line {number}: {cause}")
    if not rows:
        raise BadFileError(path, "no landmarks; each line needs a source and a target vertex index")
    pairs = np.unique(rows, axis=0)
    if (repeated := pairs[1:, 0][pairs[1:, 0] == pairs[:-1, 0]]).size:
        raise BadFileError(path, f"source vertex {repeated[0]} is given two targets")
    return pairs


def read_labels(path: Path, count: int) -> Array:
    """One label, of any text, for each of `count` vertices."""
    labels = []
    for number, line in _filled_lines(path):
        separator = next((mark for mark in SEPARATORS if mark in line), ",")
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator)) if cell.strip()
        ]
        if len(cells) > 1:
            raise BadFileError(path, f"line {number} has {len(cells)} columns, not one label")
        labels += cells
    if len(labels) != count:
        raise BadFileError(
            path,
            f"{len(labels):,} labels for the target's {count:,} vertices; give one a line, with no "
            "title or header",
        )
    return np.array(labels, object)


def _after_header(lines: list[tuple[int, str]]) -> tuple[list[tuple[int, str]], list[int]]:
    """The lines below a header that names both ends, and the columns of source and target."""
    for index, (_, line) in enumerate(lines):
        if NUMBER.match(line.lstrip("\"'")):
            break
        places = [line.lower().find(end) for end in ENDS]
        if min(places) >= 0:
            return lines[index + 1 :], [0, 1] if places[0] < places[1] else [1, 0]
    return lines, [0, 1]


def _filled_lines(path: Path) -> list[tuple[int, str]]:
    text = read_user_text(path)
    lines = enumerate((line.strip() for line in text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("sep=")]
