"""Shapes that a command derived from another. They say so, and of which, in their header."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

MARK = "made by shapecode from "
HEADER_BYTES = 512
# What `segment` and `translate` wrote before their results bore a mark.
UNMARKED_RESULT = re.compile(
    r"(^|/)(segmented|translated)/.*\.((parts|voxels|points)\.ply|views/\d+\.png)$"
)


def origin_mark(shape: Path) -> str:
    """A digest stands for the path, as results get passed on."""
    return MARK + hashlib.sha256(bytes(shape.resolve())).hexdigest()[:16]


def mark_of(file: Path) -> str | None:
    """The mark in a file's header, if it has one."""
    with suppress(OSError), file.open("rb") as opened:
        if found := re.search(MARK.encode() + rb"([0-9a-f]{16})?", opened.read(HEADER_BYTES)):
            return found[0].decode()
    return None


def is_derived(file: Path | str) -> bool:
    """A result's name, or its folder's, has an ending of its own before the format's."""
    folder, _, name = str(file).rpartition("/")
    named = name.count(".") > 1 or "." in folder.rpartition("/")[2].strip(".")
    return named and bool(UNMARKED_RESULT.search(str(file)) or mark_of(Path(file)))
