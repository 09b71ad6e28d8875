"""Finding files, and naming them."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk_files(root: Path) -> Iterator[Path]:
    """Files at any depth and through links, but not hidden ones, macOS's leftovers or results."""
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or {"logs", "work"} <= set(subfolders):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(filter(_shown, subfolders))
        yield from (Path(folder, name) for name in sorted(filter(_shown, names)))


def as_text(path: Path) -> str:
    """A name that can be printed and stored even if its bytes are not UTF-8."""
    return bytes(path).decode(errors="backslashreplace")


def _shown(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))
