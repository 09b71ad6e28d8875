"""What the commands share: bad files are reported, and no result replaces a shape or its labels."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from shapecode.datasets.own import lists_labels
from shapecode.io.derived import mark_of, origin_mark
from shapecode.io.finding import LABEL_ENDINGS, find_shapes
from shapecode.io.slicers import with_plates
from shapecode.storage.atomic import is_stream
from shapecode.support.errors import BadFileError
from shapecode.support.files import Refuse, as_text
from shapecode.support.notes import tell

PREDICTIONS = b"path,label,confidence"


class Refusals:
    """Reports each bad file, so that the rest are still done, and gives the exit status."""

    exit_status = 0

    def __call__(self, error: BadFileError) -> None:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        self.exit_status = 1


def list_files(
    paths: list[Path], refuse: Refuse, find: Callable[..., list[Path]] = find_shapes
) -> list[Path]:
    """Each file once, with the shapes that `find` gives in place of a folder."""
    files: list[Path] = []
    for path in paths:
        errors: list[BadFileError] = []
        is_folder = path.is_dir()
        found = (
            find(path, refuse=errors.append) if is_folder else [*map(Path, with_plates(str(path)))]
        )
        files += found
        for error in errors or ([] if found else [BadFileError(path, "no shapes in this folder")]):
            refuse(error)
    return list(dict.fromkeys(files))


def check_suffix(path: Path | None, *suffixes: str) -> None:
    """Refuse an output whose name ends in none of the `suffixes`. A stream passes."""
    if path and not is_stream(path) and (path.suffix.lower() not in suffixes or path.is_dir()):
        raise BadFileError(path, f"this result must be a file ending in {' or '.join(suffixes)}")


def spare_input(output: Path | None, given: Path | None, what: str) -> None:
    """Refuse an output that is the input `given`, which holds `what`."""
    if output and given and output.exists() and given.exists() and output.samefile(given):
        raise BadFileError(output, f"holds {what}, which a result must not replace")


def spare_labels(path: Path | None, given: list[Path]) -> None:
    """Refuse to replace what training reads: a table of classes, or parts or keypoints."""
    if path is None or is_stream(path) or not path.is_file():
        return
    with path.open("rb") as file:
        predicted = file.read(len(PREDICTIONS)) == PREDICTIONS
    # Predictions that lie with their shapes may have been corrected, and be training labels by now.
    in_use = path.stem.lower() == "labels" and path.parent.resolve() in map(Path.resolve, given)
    beside_a_mesh = path.resolve().name.lower().endswith(tuple(chain(*LABEL_ENDINGS.values())))
    if beside_a_mesh or in_use or (not predicted and lists_labels(path)):
        cause = "holds labels, which a result must not replace; choose another name, or delete it"
        raise BadFileError(path, cause)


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
