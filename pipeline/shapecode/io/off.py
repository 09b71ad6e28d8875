"""Geomview's OFF, with its colour, normal and texture variants."""

import re
from functools import partial
from pathlib import Path

from shapecode.io.polygons import FormatError, Polygons
from shapecode.io.rows import Lines, whole_numbers, without_comments

# Some ModelNet files have the counts glued to the keyword.
KEYWORD = re.compile(
    r"\s*(?:ST)?(?P<extras>CN|NC|C|N)?OFF(?P<rest>[-\d\s]*|\s+BINARY.*)", re.IGNORECASE
)
COUNTS = re.compile(r"\s*(-?\d{1,18})\s+(-?\d{1,18})(\s+-?\d+)?\s*")
MAX_TITLE_LINES = 10


def parse(path: Path) -> Polygons:
    """The file's polygons, with its vertices in their own order."""
    lines = Lines.of(without_comments(path.read_bytes()))
    extras, header, first = _header(lines.pick(slice(MAX_TITLE_LINES + 1)).text())
    counts = COUNTS.fullmatch(header)
    if counts is None:
        raise FormatError("no vertex and face counts, separated by spaces, in the OFF header")
    vertex_count, face_count = int(counts[1]), int(counts[2])
    if min(vertex_count, face_count) < 0:
        raise FormatError("a negative count in the header")
    rows = lines.pick(slice(first, None))
    if len(rows) != vertex_count + face_count:
        fault = "cut short" if len(rows) < vertex_count + face_count else "too many rows"
        raise FormatError(
            f"{fault}: the header declares {vertex_count:,} vertices and {face_count:,} faces, "
            f"but {len(rows):,} rows follow"
        )
    vertices = rows.pick(slice(vertex_count)).numbers("vertices")
    positions = vertices.positions()
    corners, sizes = rows.pick(slice(vertex_count, None)).numbers("faces").counted_lists(0, "face")
    polygons = Polygons(positions, whole_numbers(corners, "vertex indices"), sizes)
    if "C" not in extras:
        return polygons
    return polygons._replace(colours=partial(vertices.three_from, 3 * len(extras)))


def _header(lines: list[str]) -> tuple[str, str, int]:
    """The keyword's letters, the counts, and the first row. The keyword may be left out."""
    lines = [*lines, ""]
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        if keyword := KEYWORD.fullmatch(line):
            extras, rest = (keyword["extras"] or "").upper(), keyword["rest"].strip()
            if "binary" in rest.lower():
                raise FormatError("binary OFF is not supported; save it as text")
            return (extras, rest, number + 1) if rest else (extras, lines[number + 1], number + 2)
    return "", lines[0], 1
