"""Wavefront OBJ. Texture coordinates belong to corners, so no vertex is renumbered."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.io.polygons import FormatError, Polygons, Texture
from shapecode.io.rows import Lines, Rows, whole_numbers, without_comments
from shapecode.support.types import Array


def parse(path: Path) -> Polygons:
    """The file's polygons, with its vertices in their own order."""
    content = without_comments(path.read_bytes())
    lines = Lines.of(re.sub(rb"\\[ \t]*(\r\n?|\n)", b" ", content) if b"\\" in content else content)
    vertex_lines, face_lines = _statements(lines, b"v"), _statements(lines, b"f")
    if not vertex_lines:
        raise FormatError("no vertices; this is not OBJ text")
    vertices = vertex_lines.numbers("vertices")
    positions, faces = vertices.positions(), face_lines.numbers("faces", field=0)
    if (short := np.flatnonzero(faces.lengths < 3)).size:
        raise FormatError(f"face {short[0] + 1} is cut short: it has fewer than three corners")
    corners = _indices(faces, face_lines, vertex_lines)
    texture = partial(_texture, path.parent, lines, face_lines)
    return Polygons(positions, corners, faces.lengths, partial(vertices.three_from, 3), texture)


def _statements(lines: Lines, keyword: bytes) -> Lines:
    """What follows the keyword, of one or two letters, on each line that starts with it."""
    for place, letter in enumerate(keyword):
        lines = lines.pick(np.flatnonzero(lines.letter(place) == letter))
    following = lines.letter(len(keyword))
    longer = ((following >= ord("a")) & (following <= ord("z"))) | (following == ord("_") | 32)
    return (lines.pick(~longer) if longer.any() else lines).after(len(keyword))


def _indices(faces: Rows, face_lines: Lines, listed: Lines) -> Array:
    """From 0, into the `listed` lines. A negative index counts back from the last one so far."""
    indices = whole_numbers(faces.values, "vertex indices")
    corners = indices - 1
    if indices.min(initial=1) <= 0:
        if (indices == 0).any():
            raise FormatError("a face uses vertex index 0, but OBJ counts from 1")
        so_far = np.repeat(listed.starts.searchsorted(face_lines.starts), faces.lengths)
        corners = np.where(indices < 0, so_far + indices, corners)
    if (outside := indices[(corners < 0) | (corners >= len(listed))]).size:
        raise FormatError(f"vertex index {outside[0]} is out of range ({len(listed)} vertices)")
    return corners


def _texture(folder: Path, lines: Lines, face_lines: Lines) -> Texture | None:
    place_lines = _statements(lines, b"vt")
    places = place_lines.numbers("texture coordinates")
    if not place_lines or places.lengths.min() < 1:
        return None
    u, v = places.values[places.starts], np.append(places.values, 0)[places.starts + 1]
    used = _indices(face_lines.numbers("texture indices", field=1), face_lines, place_lines)
    materials, begins, libraries = [""], [], []
    named = lines.pick(np.isin(lines.letter(0), list(b"um")))
    for start, (keyword, *words) in zip(named.starts, map(str.split, named.text()), strict=True):
        if keyword.lower() == "usemtl":
            materials.append(" ".join(words))
            begins.append(start)
        elif keyword.lower() == "mtllib":
            several = all(word.lower().endswith(".mtl") for word in words)
            libraries += [folder / name for name in (words if several else [" ".join(words)])]
    of_faces = np.array(materials)[np.searchsorted(begins, face_lines.starts)]
    return Texture(np.c_[u, v * (places.lengths > 1)][used], of_faces, libraries)
