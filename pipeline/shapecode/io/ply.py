"""Stanford PLY: text, and binary of either byte order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from shapecode.io import splats
from shapecode.io.columns import Layout, binary_points, text_points
from shapecode.io.polygons import FormatError, Polygons, ranges
from shapecode.io.rows import Lines, whole_numbers
from shapecode.support.types import Array

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    **{"char": "i1", "short": "i2", "int": "i4", "float": "f4", "double": "f8"},
    **{"uchar": "u1", "ushort": "u2", "uint": "u4", "float32": "f4", "float64": "f8"},
    **{f"int{8 * size}": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": f"u{size}" for size in (1, 2, 4, 8)},
}
END = re.compile(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r)", re.I)
MAX_HEADER_BYTES = 2**20
COLOURS = ["red", "green", "blue"]

# By property name: the values end to end, and how many each row holds.
Columns = dict[str, tuple[Array, Array]]


class Property(NamedTuple):
    name: str
    item: np.dtype[Any]
    counter: np.dtype[Any] | None  # set for a list


@dataclass
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


def parse(path: Path) -> Polygons:
    """The file's polygons, or just its points if it has no faces."""
    with path.open("rb") as file:
        binary, elements = _read_header(file)
        start = file.tell()
        names = {one.name for element in elements for one in element.properties}
        if "packed_position" in names:
            return splats.unpacked(_tables(file.read(), binary, elements))
        if not _is_plain_cloud(elements):
            return _polygons(file.read(), binary, elements)
        cloud = Polygons.from_points(_points(file, binary, elements, "xyz"))
        if {"opacity", "scale_0"} <= {one.name for one in elements[0].properties}:
            file.seek(start)
            logits = _points(file, binary, elements, ["opacity"] * 3)[:, 0]
            cloud = cloud._replace(faint=logits < splats.FAINT_LOGIT)
    return cloud._replace(
        colours=lambda: _polygons(path.read_bytes()[start:], binary, elements).colours()
    )


def vertex_property(path: Path, name: str) -> Array:
    """(V,): the values of one of the vertices' further properties."""
    with path.open("rb") as file:
        binary, elements = _read_header(file)
        tables = _tables(file.read(), binary, elements)
    if name not in tables.get("vertex", {}):
        raise FormatError(f"its vertices have no {name!r}")
    return tables["vertex"][name][0]


def _read_header(file: BinaryIO) -> tuple[bool, list[Element]]:
    """Whether the file is binary, and its elements. It is left at the start of its body."""
    if (end := END.search(head := file.read(MAX_HEADER_BYTES))) is None:
        raise FormatError("no PLY header ending in 'end_header'")
    binary, elements = _header(head[: end.start()].decode("latin-1").lower())
    for element in elements:
        if element.count > file.seek(0, 2):
            raise _cut_short(element)
    file.seek(end.end())
    return binary, elements


def _is_plain_cloud(elements: list[Element]) -> bool:
    names = [element.name for element in elements]
    if names[:1] != ["vertex"] or {"face", "tristrips"} & set(names):
        return False
    scalars = [name for name, _, counter in elements[0].properties if counter is None]
    return len(scalars) == len(elements[0].properties) and set("xyz") <= set(scalars)


def _points(file: BinaryIO, binary: bool, elements: list[Element], wanted: Iterable[str]) -> Array:
    vertex = elements[0]
    names, kinds, _ = zip(*vertex.properties, strict=True)
    columns = tuple(map(names.index, wanted))
    if binary:
        offsets = [0, *accumulate(kind.itemsize for kind in kinds)]
        fields = [(kinds[column], offsets[column]) for column in columns]
        return binary_points(file, vertex.count, offsets[-1], fields)
    limit = vertex.count if elements[1:] else None
    points = text_points(file, Layout(width=len(names), columns=columns), limit)
    if len(points) > vertex.count:
        raise FormatError(f"too many rows: the header declares {vertex.count:,} vertices")
    if len(points) < vertex.count:
        raise _cut_short(vertex)
    return points


def _tables(body: bytes, binary: bool, elements: list[Element]) -> dict[str, Columns]:
    return (_binary_tables if binary else _text_tables)(body, elements)


def _polygons(body: bytes, binary: bool, elements: list[Element]) -> Polygons:
    tables = _tables(body, binary, elements)
    vertex, face = tables.get("vertex", {}), tables.get("face", {})
    if not all(axis in vertex and (vertex[axis][1] == 1).all() for axis in "xyz"):
        raise FormatError("no vertices with x, y and z")
    indices = face.get("vertex_indices", face.get("vertex_index"))
    if indices is None and "tristrips" in tables:
        raise FormatError("triangle strips are not supported; save it with faces")
    if indices is None and face:
        raise FormatError("its faces have no 'vertex_indices' list")
    vertices = np.stack([vertex[axis][0] for axis in "xyz"], axis=1).astype(float)
    indices = indices or (np.empty(0, np.int64), np.empty(0, np.int64))
    return Polygons(
        vertices,
        whole_numbers(indices[0], "vertex indices"),
        np.array(indices[1]),
        partial(_colours, vertex),
    )


def _colours(vertex: Columns) -> Array | None:
    for names in (COLOURS, [f"diffuse_{name}" for name in COLOURS]):
        if all(name in vertex and (vertex[name][1] == 1).all() for name in names):
            return np.stack([vertex[name][0] for name in names], axis=1).astype(float)
    return None


def _header(text: str) -> tuple[bool, list[Element]]:
    encoding = re.search(rf"\bformat\s+({'|'.join(BYTE_ORDERS)})\s", text)
    if encoding is None:
        raise FormatError("no known 'format' line in the PLY header")
    types = {name: np.dtype(BYTE_ORDERS[encoding[1]] + code) for name, code in TYPES.items()}
    elements: list[Element] = []
    for line in re.split("[\r\n]", text):
        match line.split():
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count):
                elements.append(Element(name, int(count)))
            case ["property", "list", size, item, name] if elements and {size, item} <= set(types):
                elements[-1].properties.append(Property(name, types[item], types[size]))
            case ["property", item, name] if elements and item in types:
                elements[-1].properties.append(Property(name, types[item], None))
            case ["element" | "property", *_]:
                raise FormatError(f"a bad line in the PLY header: {line.strip()[:60]!r}")
    return encoding[1] != "ascii", [element for element in elements if element.count]


def _cut_short(element: Element) -> FormatError:
    return FormatError(f"cut short: the header declares {element.count:,} {element.name!r} rows")


def _text_tables(body: bytes, elements: list[Element]) -> dict[str, Columns]:
    lines = Lines.of(body)
    tables = {}
    for element in elements:
        if len(lines) < element.count:
            raise _cut_short(element)
        rows = lines.pick(slice(element.count)).numbers(f"{element.name} rows")
        lines = lines.pick(slice(element.count, None))
        columns: Columns = {}
        offsets = np.zeros(element.count, np.int64)
        for name, _, counter in element.properties:
            if counter is not None:
                columns[name] = rows.counted_lists(offsets, element.name)
                offsets += columns[name][1]
            elif (offsets < rows.lengths).all():
                columns[name] = rows.values[rows.starts + offsets], np.ones_like(offsets)
            else:
                raise FormatError(f"a {element.name} row is cut short before {name!r}")
            offsets += 1
        tables[element.name] = columns
    if lines:
        raise FormatError(f"too many rows: {len(lines):,} more than the header declares")
    return tables


def _binary_tables(body: bytes, elements: list[Element]) -> dict[str, Columns]:
    tables = {}
    offset = 0
    for element in elements:
        read = _uniform_rows(body, offset, element) or _ragged_rows(body, offset, element)
        tables[element.name], offset = read
    return tables


def _uniform_rows(body: bytes, offset: int, element: Element) -> tuple[Columns, int] | None:
    """Read all rows at once if their lists are as long as the first row's, as is usual."""
    spans, first_end = _row_spans(body, offset, element)
    stride = first_end - offset
    if offset + stride * element.count > len(body):
        return None
    columns: Columns = {}
    for (name, item, counter), (start, size) in zip(element.properties, spans, strict=True):
        if counter is not None:
            sizes = np.ndarray(element.count, counter, body, start - counter.itemsize, (stride,))
            if (sizes != size).any():
                return None
        values = np.ndarray((element.count, size), item, body, start, (stride, item.itemsize))
        columns[name] = values.reshape(-1), np.broadcast_to(size, element.count)
    return columns, offset + stride * element.count


def _ragged_rows(body: bytes, offset: int, element: Element) -> tuple[Columns, int]:
    spans = np.empty((element.count, len(element.properties), 2), np.int64)
    for row in range(element.count):
        spans[row], offset = _row_spans(body, offset, element)
    columns: Columns = {}
    for (name, item, _), (starts, sizes) in zip(
        element.properties, spans.transpose(1, 2, 0), strict=True
    ):
        data = np.frombuffer(body, np.uint8)[ranges(starts, sizes * item.itemsize)]
        columns[name] = data.view(item), sizes
    return columns, offset


def _row_spans(body: bytes, offset: int, element: Element) -> tuple[list[tuple[int, int]], int]:
    """Each property's first byte and item count in the row at `offset`, and where the row ends."""
    spans = []
    for _, item, counter in element.properties:
        size = 1
        if counter is not None:
            counted = body[offset : offset + counter.itemsize]
            size = int.from_bytes(counted, "big" if counter.str[0] == ">" else "little")
            offset += counter.itemsize
        spans.append((offset, size))
        offset += size * item.itemsize
    if offset > len(body):
        raise _cut_short(element)
    return spans, offset
