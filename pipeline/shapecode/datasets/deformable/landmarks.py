"""The landmarks of a pair of meshes, as people type them and spreadsheets save them."""

import re
from pathlib import Path

import numpy as np

from shapecode.datasets.label_files import NUMBER
from shapecode.datasets.spreadsheets import SEPARATORS, filled_lines
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

FILLER = re.compile(r"\b(vertex|vertices|index|idx|id|v|point|mesh|on|of|the)\b")
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")  # not a spreadsheet's #REF!
ENDS = ("source", "target")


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
