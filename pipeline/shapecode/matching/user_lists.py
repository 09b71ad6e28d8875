"""Landmarks and labels, as people type them and spreadsheets save them."""

import csv
import re
from pathlib import Path

import numpy as np

from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

SEPARATORS = ",;\t|"
WHOLE_NUMBER = re.compile(r"[-+]?\d+(\.00?)?")
ENDS = ("source", "target")


def read_landmarks(path: Path, counts: list[int]) -> Array:
    """Rows of (source vertex, target vertex), for meshes with these numbers of vertices."""
    rows: list[list[int]] = []
    order = [0, 1]
    for number, line in _filled_lines(path):
        words = re.findall(rf"[^\s\"'{SEPARATORS}]+", line.partition("#")[0])
        if not words or (not rows and re.search("[^\\W\\d]{2}", words[0])):  # a title or a header
            if len(words) > 1 and all(re.search(end, line, re.IGNORECASE) for end in ENDS):
                order = [1, 0] if words[0].lower().startswith("target") else [0, 1]
            continue
        if len(words) != 2 or not all(map(WHOLE_NUMBER.fullmatch, words)):
            raise BadFileError(path, f"line {number} is not two vertex indices: {line[:60]!r}")
        rows.append([int(words[column].partition(".")[0]) for column in order])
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


def _filled_lines(path: Path) -> list[tuple[int, str]]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise BadFileError(path, error.strerror or str(error)) from None
    if "\0" in text:
        raise BadFileError(path, "not UTF-8 text; save it as that")
    lines = enumerate((line.strip() for line in text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("sep=")]
