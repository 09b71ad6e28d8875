"""Writes that either finish or leave the old content in place."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, takewhile
from pathlib import Path

from shapecode.support.text import csv_line

OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd")


def is_stream(path: Path) -> bool:
    """A pipe, a device or a file that the shell has opened. It is written to, not replaced."""
    special = path.exists() and not (path.is_file() or path.is_dir())
    return special or any(map(path.is_relative_to, OPEN_FILES))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write a file or folder at, and put that at `path` on success.

    A link stays a link, and what is replaced keeps its permissions.
    """
    try:
        with (
            _streamed(path) if is_stream(path) else _renamed(Path(os.path.realpath(path))) as draft
        ):
            yield draft
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def _streamed(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield (draft := Path(scratch, "new"))
        with draft.open("rb") as source, path.open("ab") as stream:
            shutil.copyfileobj(source, stream)


@contextmanager
def _renamed(path: Path) -> Iterator[Path]:
    # One by one, since `parents=True` recurses.
    for folder in reversed(list(takewhile(lambda folder: not folder.exists(), path.parents))):
        folder.mkdir(exist_ok=True)
    # Renaming would get round a file's own protection.
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name[:60]}.") as scratch:
        yield (draft := Path(scratch, "new"))
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        if path.exists() and path.is_dir() == draft.is_dir():
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, -1, path.stat().st_gid)
                os.chown(draft, path.stat().st_uid, -1)
            shutil.copymode(path, draft)
            if path.is_dir():
                path.rename(Path(scratch, "old"))
        draft.replace(path)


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
