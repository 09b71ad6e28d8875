"""The folder that `segment` and `translate` write to."""

import os
from collections import Counter
from itertools import count
from pathlib import Path

from shapecode.support.derived import mark_of, origin_mark
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.notes import tell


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

    def paths(self, shape: Path, endings: list[str]) -> list[Path]:
        """A file for each ending. They take a number if the plain names hold other results.

        The first must be written with the shape's `origin_mark`.
        """
        for number in count(1):
            stem = f"{self.stems[shape]}{f'-{number}' * (number > 1)}"
            paths = [Path(stem + ending) for ending in endings]
            for path in paths:
                if {path.resolve(), path.parent.resolve()} & self.given:
                    cause = f"its result would replace the shape {path}; choose another -o"
                    raise BadFileError(shape, cause)
            taken = [path for path in paths if path.exists()]
            if not taken or mark_of(taken[0]) == origin_mark(shape):
                break
        if number > 1:
            tell(shape, f"its name is taken, so it goes to {as_text(paths[0])}")
        return paths
