"""STL, binary or text. It has no shared vertices, so equal corners are joined."""

import re
from pathlib import Path

import numpy as np

from shapecode.geometry.mesh import weld
from shapecode.io.polygons import MAX_CORNERS, FormatError, Polygons, check_corner_count
from shapecode.io.rows import Rows, read_text
from shapecode.support.types import Array

HEADER_BYTES = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def parse(path: Path) -> Polygons:
    """The file's triangles."""
    with path.open("rb") as file:
        head = file.read(HEADER_BYTES + 20 * FACET.itemsize)
    # Binary files may start with "solid" too, but text has no bytes below 9.
    binary = len(head) >= HEADER_BYTES and min(head[HEADER_BYTES - 4 :]) < 9
    corners = _binary_corners(path, head) if binary else _text_corners(path)
    return Polygons.from_triangles(*weld(corners))


def _binary_corners(path: Path, head: bytes) -> Array:
    """The count may be wrong. If it is too high, only a closed surface shows that none is lost."""
    count = int.from_bytes(head[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    held, spare = divmod(path.stat().st_size - HEADER_BYTES, FACET.itemsize)
    unset = count in (0, 2**32 - 1)  # as writers that stream leave it
    if unset and spare:
        raise FormatError("cut short in the middle of a facet")
    check_corner_count(3 * held)
    facets = np.fromfile(path, FACET, held, offset=HEADER_BYTES)
    if count > held and not unset and (spare or 3 * count > MAX_CORNERS or not _is_closed(facets)):
        raise FormatError(f"cut short: its count of {count:,} facets exceeds the {held:,} it holds")
    if count < held and (spare or not (unset or _are_facets(facets[count:]))):
        facets = facets[:count]
    return facets["corners"].reshape(-1, 3).astype(float)


def _is_closed(facets: Array) -> bool:
    corners = weld(facets["corners"].reshape(-1, 3))[1].reshape(-1, 3)
    edges = np.sort(corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)) @ [1, corners.size]
    return bool(len(edges)) and not (np.unique(edges, return_counts=True)[1] % 2).any()


def _are_facets(facets: Array) -> bool:
    """As against padding or a note: their normals are of length 1 or 0."""
    lengths = np.linalg.norm(facets["normal"].astype(float), axis=1)
    return bool(((lengths == 0) | (np.abs(lengths - 1) < 0.01)).all() and facets["corners"].any())


def _text_corners(path: Path) -> Array:
    text = read_text(path).lower()
    if not re.search(r"^[ \t]*(solid|facet)", text, re.MULTILINE):
        raise FormatError("neither STL text nor binary STL")
    if not re.search(r"end ?solid", text[max(text.rfind("endfacet"), 0) :]):
        raise FormatError("cut short: no 'endsolid' after the last facet")
    lines = re.findall(r"^[ \t]*vertex(?![a-z])(.*)", text, re.MULTILINE)
    facets = len(re.findall(r"^[ \t]*endfacet", text, re.MULTILINE))
    if len(lines) != 3 * facets:
        raise FormatError(f"{facets} facets have {len(lines)} corners, not three each")
    return Rows.parse(lines, "vertices").positions()
