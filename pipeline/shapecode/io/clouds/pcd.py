"""The Point Cloud Library's PCD: text, binary and compressed."""

import re
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from shapecode.io.columns import Layout, binary_points, text_points
from shapecode.io.polygons import FormatError, check_point_count, run_starts
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.support.types import Array

DATA = re.compile(rb"(?<=[\r\n])[ \t]*DATA[ \t]+(\w+)[ \t]*(\r\n|\n|\r)", re.I)
KINDS = {kind: kind for kind in "fiu"}  # NumPy would take many other words for types


def parse(path: Path) -> Array:
    """The file's points (N, 3)."""
    with path.open("rb") as file:
        end = DATA.search(head := file.read(2**16))
        if end is None:
            raise FormatError("no PCD header ending in a DATA line")
        file.seek(end.end())
        count, kinds, widths, columns = _header(head[: end.start()])
        sizes, encoding = widths * [kind.itemsize for kind in kinds], end[1].lower()
        fields = [(kinds[column], int(run_starts(sizes)[column])) for column in columns]
        if encoding == b"binary":
            return binary_points(file, count, int(sizes.sum()), fields)
        check_point_count(count)
        if encoding == b"binary_compressed":
            # Each field's values lie together.
            body = _unpacked(file, count * int(sizes.sum()))
            axes = [np.frombuffer(body, kind, count, count * offset) for kind, offset in fields]
            return np.stack(axes, axis=1, dtype=float)
        layout = Layout(width=int(widths.sum()), columns=tuple(run_starts(widths)[columns]))
        if len(points := text_points(file, layout)) != count:
            raise FormatError(f"cut short, or not the {count:,} rows that the header declares")
        return points


def _header(text: bytes) -> tuple[int, list[np.dtype[Any]], Array, list[int]]:
    """The number of points, each field's type and number of values, and the fields of xyz."""
    lines = (line.decode("latin-1").lower().split() for line in text.splitlines())
    header = {key: values for key, *values in filter(None, lines)}
    try:
        fields, types = header["fields"], zip(header["type"], header["size"], strict=True)
        count = prod(map(int, header.get("points") or [*header["width"], *header["height"]]))
        kinds = [np.dtype(f"<{KINDS[kind]}{int(size)}") for kind, size in types]
        widths = np.array(header.get("count", [1] * len(fields)), np.int32).astype(int)
        sound = len(fields) == len(kinds) == len(widths) and count >= 0 and widths.min() > 0
        if sound:
            return count, kinds, widths, [fields.index(axis) for axis in "xyz"]
    except (LookupError, ValueError, TypeError, OverflowError):
        pass
    raise FormatError("its header needs FIELDS with x, y and z, SIZE, TYPE and POINTS")


def _unpacked(file: BinaryIO, size: int) -> bytes:
    import lzf

    packed, unpacked = (int.from_bytes(file.read(4), "little") for _ in range(2))
    if unpacked > 2 * MAX_FILE_BYTES:
        raise FormatError(f"unpacks to more than the limit of {MAX_FILE_BYTES >> 29} GiB")
    try:
        body = lzf.decompress(file.read(min(packed, MAX_FILE_BYTES)), max(unpacked, 1))
    except ValueError:
        body = None
    if body is None or len(body) != unpacked or unpacked < size:
        raise FormatError("cut short, or its compressed points are damaged")
    return body
