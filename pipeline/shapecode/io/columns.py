"""x, y and z out of long tables, a block at a time, so that only the result takes memory."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from shapecode.io.polygons import MAX_POINTS, FormatError, check_point_count
from shapecode.io.rows import MIN_SCANNED_BYTES
from shapecode.support.types import Array

BLOCK_BYTES = 2**20
COMMENT = re.compile(rb"(?<!\S)(?:#|//)[^\r\n]*")
SPACES, ANY_MARK = " ", ",;|"


class Layout(NamedTuple):
    """How rows of text are cut into cells. A comma that cuts nothing is a decimal comma."""

    separator: str = SPACES  # or one mark, or ANY_MARK, which includes spaces
    width: int = 3
    columns: tuple[int, ...] = (0, 1, 2)
    counted: bool = False  # a line with one number says how many rows follow

    def cells(self, line: str) -> list[str]:
        if self.separator in (SPACES, ANY_MARK):
            marks = f"[{self.separator}\\s]+"
            return re.split(marks, line.replace('"', "").strip(f"{self.separator}\t "))
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise FormatError(f"not a table ({error})") from None
        return [cell.strip() for cell in cells]

    def number(self, cell: str) -> float:
        cell = cell.replace("−", "-")
        return float((cell if "," in self.separator else cell.replace(",", ".")) or "nan")


def text_points(file: BinaryIO, layout: Layout, limit: int | None = None) -> Array:
    """(N, 3), from the file's present place to its end, or to `limit` rows."""
    # Room for the shortest possible rows. Pages that are never written cost nothing.
    points = np.empty((min(os.fstat(file.fileno()).st_size // len("0 0 0") + 1, MAX_POINTS), 3))
    used = declared = 0
    for block in _blocks(file):
        rows = _plain_rows(block, layout)
        if rows is None:
            rows, counts = _any_rows(block, layout, used, limit)
            declared += counts
        check_point_count(used + len(rows))
        points[used : (used := used + len(rows))] = rows
        if limit is not None and used >= limit:
            return points[:limit]
    if declared > used:
        raise FormatError(f"cut short: it declares {declared:,} points, but {used:,} follow")
    return points[:used]


def binary_points(
    file: BinaryIO, count: int, stride: int, fields: Iterable[tuple[np.dtype[Any], int]]
) -> Array:
    """(count, 3), from rows of `stride` bytes. `fields` are the types and offsets of x, y and z."""
    start = file.tell()
    if count * stride > file.seek(0, 2) - start:
        raise FormatError(f"cut short: the header declares {count:,} points")
    check_point_count(count)
    file.seek(start)
    points, step, places = np.empty((count, 3)), BLOCK_BYTES // stride + 1, list(fields)
    for first in range(0, count, step):
        rows = points[first : first + step]
        block = file.read(len(rows) * stride)
        for axis, (kind, offset) in enumerate(places):
            rows[:, axis] = np.ndarray(len(rows), kind, block, offset, (stride,))
    return points


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Whole lines, without comments."""
    rest = b""
    for read in iter(partial(file.read, BLOCK_BYTES), b""):
        end = max(read.rfind(b"\n"), read.rfind(b"\r")) + 1
        if not end and len(read) == BLOCK_BYTES:
            raise FormatError("not rows of text: a line is over a megabyte long")
        block, rest = (rest + read[:end], read[end:]) if end else (b"", rest + read)
        yield COMMENT.sub(b"", block) if b"#" in block or b"/" in block else block
    yield COMMENT.sub(b"", rest)


def _plain_rows(block: bytes, layout: Layout) -> Array | None:
    """The quick way, if every cell is a number."""
    if len(block) < MIN_SCANNED_BYTES:
        return None
    from shapecode.io.scanning import scan_table

    if layout.separator != SPACES or b"," in block:
        marks = layout.separator.encode()
        block = block.translate(bytes.maketrans(b"," + marks, b"." + b" " * len(marks)))
    if (table := scan_table(block, layout.width)) is None:
        return None
    return table[:, :3] if layout.columns == (0, 1, 2) else table[:, layout.columns]


def _any_rows(block: bytes, layout: Layout, before: int, limit: int | None) -> tuple[Array, int]:
    """The points, and the sum of any counts among them."""
    rows: list[list[float]] = []
    declared = 0
    for line in block.splitlines():
        cells, number = layout.cells(line.decode(errors="replace")), before + len(rows) + 1
        if not any(cells) or (limit is not None and number > limit):
            continue
        if layout.counted and len(cells) == 1 and re.fullmatch("[0-9]{1,18}", cells[0]):
            declared += int(cells[0])
            continue
        if len(cells) < layout.width or any(cells[layout.width :]):
            raise FormatError(f"point {number} is cut short, or has not {layout.width} cells")
        try:
            rows.append([layout.number(cells[column]) for column in layout.columns])
        except ValueError as error:
            word = str(error).partition(": ")[2][:40]
            raise FormatError(f"{word} in point {number} is not a number") from None
    return np.reshape(rows, (-1, 3)), declared
