"""Landmarks, as people type them and spreadsheets save them: of a pair, or of a template."""

import re
from pathlib import Path

import numpy as np

from shapecode.datasets.label_files import NUMBER
from shapecode.datasets.spreadsheets import SEPARATORS, filled_lines, read_sheet
from shapecode.geometry.mesh import Mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

FILLER = re.compile(r"\b(vertex|vertices|index|idx|id|v|point|mesh|on|of|the)\b")
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")  # not a spreadsheet's #REF!
ENDS = ("source", "target")
COLUMNS = {"x": ["x"], "y": ["y"], "z": ["z"], "name": ["name", "landmark", "label", "id"]}
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
MOST_LANDMARKS = 10_000
FARTHEST = 0.1  # from the template's box, as a share of its diagonal


def read_landmarks(path: Path, counts: list[int]) -> Array:
    """Rows of (source vertex, target vertex), for meshes with these numbers of vertices."""
    rows: list[list[int]] = []
    lines, order = _after_header(path)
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


def _after_header(path: Path) -> tuple[list[tuple[int, str]], list[int]]:
    """The lines below a header that names both ends, and the columns of source and target."""
    lines = filled_lines(path)
    for index, (number, line) in enumerate(lines):
        if NUMBER.match(line.lstrip("\"'")):
            break
        # NumPy writes its header as a comment, so a comment may be one, but not a sentence.
        words = re.findall("[a-z]+", FILLER.sub(" ", line.lower().replace("_", " ")))
        named = [end for word in words[:2] for end in ENDS if end in word]
        if sorted(named) == list(ENDS) and len(words) > 1:
            return lines[index + 1 :], [named.index(end) for end in ENDS]
        if not line.startswith("#") and re.search("target.*source", line, re.IGNORECASE):
            cause = f"line {number} names the target first; head the columns source and target"
            raise BadFileError(path, cause)
    return lines, [0, 1]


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
