"""Points as a table of text: XYZ, PTS, TXT, CSV and their like."""

import codecs
import re
from itertools import pairwise
from pathlib import Path

from shapecode.io.columns import ANY_MARK, COMMENT, SPACES, Layout, text_points
from shapecode.io.polygons import FormatError
from shapecode.support.types import Array

HEAD_BYTES, MAX_TITLE_LINES, SAMPLED_LINES = 2**16, 30, 100
NUMBER = re.compile(r"[-−+]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf)", re.I)
UNITS = re.compile(r"\s*[(\[][^)\]]*[)\]]")
FILLER = (
    "(?:pos(?:ition)?|points?|pt|p|v(?:ertex)?|coord(?:inate)?s?|loc(?:ation)?|world|[mc]?m|ft)?"
)
AXES = [
    re.compile(rf"{FILLER}{letter}{FILLER}|points{column}|{words}")
    for column, (letter, words) in enumerate(
        [("x", "east(ing)?"), ("y", "north(ing)?"), ("z", "elev(ation)?|height|alt(itude)?")]
    )
]
# These tell headings from a title that happens to have a word for each column.
COLUMN_WORDS = re.compile(r"n?[xyz]|[rgb]|red|green|blue|id|intensity|lat(itude)?|lon(gitude)?")


def parse(path: Path) -> Array:
    """The table's points (N, 3)."""
    layout, start, _ = survey(path)
    with path.open("rb") as file:
        file.seek(start)
        return text_points(file, layout)


def survey(path: Path) -> tuple[Layout, int, int]:
    """From a file's start: its layout, the first byte of its rows, and how many rows were seen."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    skipped = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    found = list(re.finditer(rb"[^\r\n]*[^\s,;|][^\r\n]*", head[skipped:]))
    found = found[: -1 if len(head) == HEAD_BYTES else None][: MAX_TITLE_LINES + SAMPLED_LINES]
    lines = [COMMENT.sub(b"", line[0]).decode(errors="replace") for line in found]
    # The last row is the least likely to be a title.
    layout = next(filter(None, map(layout_of, reversed(lines))), None)
    if layout is None:
        raise FormatError("no rows with x, y and z")
    table = [layout.cells(line) for line in lines]
    model = next(row for row in reversed(table) if len(numeric_columns(row)) >= 3)
    first = next(at for at, row in enumerate(table) if _is_like(row, model))
    # A numbered row whose coordinates are all empty is a point that is missing, not a title.
    while first and len(table[first - 1]) == len(model) and _counts_up(table[first - 1 :][:4], 0):
        first -= 1
    if _numbers_its_columns(table[first:]):
        first += 1
    if first > MAX_TITLE_LINES:
        raise FormatError(f"no rows with x, y and z in its first {MAX_TITLE_LINES} lines")
    rows = [row for row in table[first:] if len(row) > 1]
    above = [line[0].decode(errors="replace").lstrip("#/% ") for line in found[:first]]
    # A separator at the end of each row makes no cell.
    width = len(rows[0]) - (not any(row[-1] for row in rows))
    layout = layout._replace(width=width, counted=path.suffix.lower() == ".pts")
    columns = named_columns(above, layout, rows) or _unnamed_columns(rows, model)
    if max(columns) >= width:
        raise FormatError("point 1 is cut short")
    alike = sum(len(row) == len(rows[0]) for row in rows)
    if layout.counted and first and lines[first - 1].strip().isdecimal():
        first -= 1
    return layout._replace(columns=columns), skipped + found[first].start(), alike


def layout_of(line: str) -> Layout | None:
    """The first separator that cuts a line into at least three numbers."""
    for separator in (";", "|", "\t", SPACES, ",", ANY_MARK):
        cells = Layout(separator).cells(line)
        others = [cell for cell in cells if not NUMBER.fullmatch(cell)]
        runs = any(len(numeric_columns(re.split(r"[\s,;|]+", cell))) > 1 for cell in others)
        padded = separator == "\t" and "" in cells[1:-1]
        listed = separator == SPACES and ", " in line
        if len(cells) - len(others) >= 3 and not (runs or padded or listed):
            return Layout(separator)
    return None


def numeric_columns(cells: list[str]) -> list[int]:
    """The positions of the cells that are numbers, however those are typed."""
    return [column for column, cell in enumerate(cells) if NUMBER.fullmatch(cell)]


def _is_like(row: list[str], model: list[str]) -> bool:
    """A row with a fault counts too, so that it is refused and not taken for a title."""
    numbers = len(numeric_columns(row))
    return numbers == len(row) > 2 or (
        len(row) == len(model) and numbers >= len(numeric_columns(model)) - 1
    )


def _numbers_its_columns(rows: list[list[str]]) -> bool:
    """pandas heads unnamed columns 0, 1, 2."""
    names = rows[0][not rows[0][0] :]
    counting = names == [str(column) for column in range(len(names))]
    return counting and len(rows) > 1 and any("." in cell for cell in rows[1])


def named_columns(
    above: list[str], layout: Layout, rows: list[list[str]]
) -> tuple[int, ...] | None:
    """The columns of x, y and z, if a line `above` the `rows` names them."""
    for line in reversed(above):
        plain = UNITS.sub("", line).casefold()
        for cells in (layout.cells(plain), Layout(ANY_MARK).cells(plain)):
            names = [re.sub(r"[\W_]", "", cell) for cell in cells]
            names = names[: layout.width] if not any(names[layout.width :]) else names
            found = [_columns_of(axis, names) for axis in range(3)]
            # R and pandas give the column of row numbers no heading.
            shift = layout.width - len(names)
            if all(len(columns) == 1 for columns in found):
                if shift == 0 or (shift == 1 and _counts_up(rows, 0)):
                    return tuple(columns[0] + shift for columns in found)
                if found != [[0], [1], [2]]:
                    raise FormatError(f"{len(names)} headings, but rows of {layout.width} cells")
                return 0, 1, 2
    names = layout.cells(UNITS.sub("", above[-1]).casefold()) if above else []
    worded = any(COLUMN_WORDS.fullmatch(name) for name in names)
    marked = layout.separator in ",;|\t" and all(names[1:]) and len(numeric_columns(names)) < 3
    if len(names) >= layout.width and (worded or marked):
        raise FormatError(f"its headings do not name x, y and z once each: {above[-1][:60]!r}")
    return None


def _columns_of(axis: int, names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == "xyz"[axis]]
    return exact or [column for column, name in enumerate(names) if AXES[axis].fullmatch(name)]


def _unnamed_columns(rows: list[list[str]], model: list[str]) -> tuple[int, ...]:
    """The first three numbers, after any column that numbers the rows."""
    columns = numeric_columns(model)
    numbered = len(columns) > 3 and _counts_up(rows, columns[0])
    return tuple(columns[numbered : numbered + 3])


def _counts_up(rows: list[list[str]], column: int) -> bool:
    cells = [row[column] for row in rows if len(row) > column]
    whole = len(cells) > 2 and all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells)
    return whole and all(int(first) < int(second) for first, second in pairwise(cells))
