"""Where a command's results go. They never replace a shape that it was given."""

import csv
import os
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from shapecode.storage.atomic import replacing
from shapecode.support.errors import BadFileError
from shapecode.support.text import inert


def check_suffix(path: Path | None, *suffixes: str) -> None:
    if path and (path.suffix.lower() not in suffixes or path.is_dir()):
        raise BadFileError(path, f"this result must be a file ending in {' or '.join(suffixes)}")


def write_csv(path: Path | None, header: list[str], rows: Iterable[list[str]]) -> None:
    """To standard output if there is no path. With no rows, an earlier file is left alone."""
    remaining = iter(rows)
    first = next(remaining, None)
    if first is None and path:
        return
    with ExitStack() as stack:
        file = sys.stdout
        if path:
            draft = stack.enter_context(replacing(path))
            file = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
        every = chain([header], [first] if first else [], remaining)
        csv.writer(file, lineterminator="\n").writerows(map(inert, row) for row in every)


class ResultFolder:
    """Results are named after their shapes, with as much of each path as tells them apart."""

    def __init__(self, folder: Path, shapes: list[Path]) -> None:
        if folder.exists() and not folder.is_dir():
            raise BadFileError(folder, "not a folder; -o names the folder that results go in")
        whole = {shape: Path(os.path.normpath(shape.absolute())) for shape in shapes}
        root = os.path.commonpath([path.parent for path in whole.values()] or [Path()])
        bare = Counter(str(path.with_suffix("")).lower() for path in set(whole.values()))
        self.stems = {}
        for shape, path in whole.items():
            alone = bare[str(path.with_suffix("")).lower()] == 1
            self.stems[shape] = folder / (path.with_suffix("") if alone else path).relative_to(root)
        self.given = {shape.resolve() for shape in shapes}

    def path(self, shape: Path, ending: str) -> Path:
        path = Path(f"{self.stems[shape]}{ending}")
        if {path.resolve(), path.parent.resolve()} & self.given:
            raise BadFileError(
                shape, f"its result would replace the shape {path}; choose another -o"
            )
        return path
