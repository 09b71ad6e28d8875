"""Where a command's results go. They never replace a shape that it was given, or its labels."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from shapecode.datasets.own import lists_labels
from shapecode.io.finding import LABEL_ENDINGS
from shapecode.storage.atomic import is_stream, replacing
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.text import csv_line
from shapecode.support.types import Array

PREDICTIONS = b"path,label,confidence"
HITS = ["query", "rank", "path", "distance"]


def check_suffix(path: Path | None, *suffixes: str) -> None:
    if path and not is_stream(path) and (path.suffix.lower() not in suffixes or path.is_dir()):
        raise BadFileError(path, f"this result must be a file ending in {' or '.join(suffixes)}")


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


def hit_rows(found: Mapping[Any, Iterable[tuple[Any, float]]]) -> Iterator[list[str]]:
    for query, hits in found.items():
        for rank, (name, distance) in enumerate(hits, 1):
            yield [as_text(query), str(rank), as_text(name), f"{distance:.5g}"]


def code_rows(
    codes: Iterable[tuple[str, str, Array]], size: int
) -> tuple[list[str], Iterator[list[str]]]:
    """A header and rows, from each code's path and what it was read as."""
    rows = ([path, via, *(f"{value:.9g}" for value in code)] for path, via, code in codes)
    return ["path", "via", *(f"code{index}" for index in range(size))], rows


def write_csv(
    path: Path | None, header: list[str], rows: Iterable[list[str]], even_if_empty: bool = False
) -> None:
    """To standard output if there is no path. With no rows, an earlier file is left alone."""
    remaining = iter(rows)
    first = next(remaining, None)
    if first is None and path and not even_if_empty:
        return
    with ExitStack() as stack:
        file = sys.stdout
        if path:
            draft = stack.enter_context(replacing(path))
            file = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
        every = chain([header], [first] if first else [], remaining)
        file.writelines(map(csv_line, every))
