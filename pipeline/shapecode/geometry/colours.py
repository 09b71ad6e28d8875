"""Vertex colours, in the order of a file's own vertices. The mesh itself has been read already."""

import re
from pathlib import Path

import numpy as np

from shapecode.support.errors import BadFileError
from shapecode.support.types import Array


def read_colours(path: Path, count: int) -> Array:
    """(count, 3) bytes. A file may count to 1 or to 255."""
    reader = {".ply": _ply, ".obj": _obj, ".off": _off}.get(path.suffix.lower())
    try:
        colours = np.array(reader(path, count) if reader else [], float)
    except (ValueError, KeyError, IndexError):
        colours = np.empty(0)
    if colours.shape != (count, 3) or not np.isfinite(colours).all():
        raise BadFileError(path, "no colour for every vertex; they are read from PLY, OBJ and COFF")
    top = 1 if colours.max() <= 1 else 255 if colours.max() <= 255 else 65535
    return (255 * colours / top).round().clip(0, 255).astype(np.uint8)


def worded_lines(path: Path) -> list[list[str]]:
    """A text mesh's lines as words, without comments or blank lines."""
    text = re.sub("#.*", "", path.read_text("utf-8-sig", "surrogateescape"))
    return [
        words for line in re.sub(r"\\[ \t]*\n", " ", text).split("\n") if (words := line.split())
    ]


def _ply(path: Path, count: int) -> Array:
    from trimesh.exchange.ply import load_ply  # slow to load

    with path.open("rb") as file:
        return load_ply(file, fix_texture=False, skip_materials=True)["vertex_colors"][:, :3]


def _obj(path: Path, count: int) -> list[list[str]]:
    return [words[4:7] for words in worded_lines(path) if words[0].lower() == "v"]


def _off(path: Path, count: int) -> list[list[str]]:
    lines = worded_lines(path)
    for index, words in enumerate(lines):
        if keyword := re.match("(?:ST)?(C|CN|NC)OFF(.*)", " ".join(words).upper()):
            first, column = index + (1 if keyword[2] else 2), 3 * len(keyword[1])
            return [words[column : column + 3] for words in lines[first : first + count]]
    return []
