"""A template's landmarks: on each line a vertex index or x, y and z, with or without a name."""

import re
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable.landmarks import COMMENT
from shapecode.datasets.label_lists import NUMBER
from shapecode.datasets.spreadsheets import SEPARATORS, filled_lines, read_sheet
from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

COLUMNS = {"x": ["x"], "y": ["y"], "z": ["z"], "name": ["name", "landmark", "label", "id"]}
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
MOST_LANDMARKS = 10_000
FARTHEST = 0.1  # from the template's box, as a share of its diagonal


def read_template_landmarks(path: Path, template: Mesh) -> dict[str, Array]:
    """Places by name. Those with no name are numbered from 1."""
    rows = _rows(path)
    if not 0 < len(rows) <= MOST_LANDMARKS:
        raise BadFileError(
            path, f"needs 1 to {MOST_LANDMARKS:,} lines, each a vertex or x, y and z"
        )
    landmarks: dict[str, Array] = {}
    for number, words, numbers in rows:
        if len(numbers) != len(rows[0][2]) or len(numbers) not in (1, 3, 4):
            cause = "must hold one vertex index or x, y and z with decimal points, as all must"
            raise BadFileError(path, f"line {number} {cause}")
        name = " ".join(words + numbers[:-3]) or str(len(landmarks) + 1)
        if name in landmarks:
            raise BadFileError(path, f"line {number}: a second landmark named {name!r}")
        try:
            landmarks[name] = _place(np.array(numbers[-3:], float), template)
        except ValueError as error:
            raise BadFileError(path, f"line {number}: {error}") from None
    return landmarks


def _rows(path: Path) -> list[tuple[int, list[str], list[str]]]:
    """Each landmark's line, words and numbers."""
    lines = dict(filled_lines(path))
    rows = [(number, *_cells(line)) for number, line in lines.items()]
    rows = [row for row in rows if row[1] or row[2]]
    while rows and not rows[0][2]:  # a title or a header
        number, words, _ = rows.pop(0)
        axes = [word for word in map(str.lower, words) if word in ("x", "y", "z")]
        spaced = not set(SEPARATORS) & set(lines[number])
        if len(axes) == 3 and rows and not (spaced and axes == sorted(axes)):
            return [
                (int(row["line"]), [row["name"]] if row.get("name") else [], _numbers(row))
                for row in read_sheet(path, COLUMNS, required=3)
            ]
    return rows


def _numbers(row: dict[str, str]) -> list[str]:
    numbers = [row[axis] for axis in "xyz"]
    return numbers if all(map(NUMBER.fullmatch, numbers)) else []


def _cells(line: str) -> tuple[list[str], list[str]]:
    """Its words and its numbers. Where there are separators, a name may hold spaces and digits."""
    # Quoted text is one cell, whatever it holds.
    bare = COMMENT.sub("", QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line))
    mark = next((re.escape(mark) for mark in ";\t|," if mark in bare), r"\s")
    cut = (line[slice(*cell.span())].strip() for cell in re.finditer(f"[^{mark}]+", bare))
    unquoted = (one[1:-1].replace('""', '"') if QUOTED.fullmatch(one) else one for one in cut)
    cells = [cell for one in unquoted if (cell := one.strip(" \t'"))]
    numbers = list(filter(NUMBER.fullmatch, cells))
    if not numbers and len(re.findall(r"\d[.,]\d", line)) > 1:
        numbers = ["", ""]  # coordinates that cannot be read must not pass for a title
    return [cell for cell in cells if cell not in numbers], numbers


def _place(numbers: Array, template: Mesh) -> Array:
    if len(numbers) == 1:
        if not (numbers[0].is_integer() and 0 <= numbers[0] < len(template.vertices)):
            raise ValueError(f"the template's vertices run from 0 to {len(template.vertices) - 1}")
        return template.vertices[int(numbers[0])]
    low, high = template.bounds
    if not np.linalg.norm(numbers - numbers.clip(low, high)) <= FARTHEST * np.linalg.norm(
        high - low
    ):
        raise ValueError("this place is far from the template; are its units the same?")
    return numbers
