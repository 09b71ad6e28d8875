"""What is kept only to save time. Whatever is damaged is made again, and none of it is needed."""

import json
import os
import sqlite3
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from shapecode.storage.atomic import replacing
from shapecode.support.bundle import PACKAGE
from shapecode.support.code_digest import code_digest
from shapecode.support.digest import file_stamps, value_digest

WAIT_SECONDS = 60
DATABASE = "results-2.sqlite"  # a new layout gets a new name
TABLES = """
CREATE TABLE IF NOT EXISTS stamps (stamp INTEGER PRIMARY KEY, content BLOB);
CREATE TABLE IF NOT EXISTS results (
    content BLOB, task TEXT, value BLOB, note TEXT, crc INTEGER, PRIMARY KEY (content, task)
) WITHOUT ROWID;
"""
Cached = tuple[bytes, str]  # a result, and a note on what was left out of its shape


class ResultCache:
    """One task's results in SQLite, by the content of the files that they came from.

    A stamp stands for files as they lie on disk, and spares reading them to learn their content.
    If the database fails, the work goes on without it.
    """

    def __init__(self, path: Path, task: str) -> None:
        self.path, self.task = path, task
        self.database: sqlite3.Connection | None = None
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.database = sqlite3.connect(path, WAIT_SECONDS)
            self.database.executescript(f"PRAGMA mmap_size = {2**30}; {TABLES}")
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)

    def close(self) -> None:
        if self.database:
            self.database.close()
        self.database = None

    def by_stamp(self, stamps: list[int | None]) -> dict[int, Cached]:
        """The results that are known, by the position of their stamp."""
        query = (
            "SELECT asked.key, results.value, note, crc FROM json_each(?) AS asked "
            "CROSS JOIN stamps ON stamp = asked.value "
            "CROSS JOIN results ON results.content = stamps.content AND task = ?"
        )
        rows = self._execute(query, [(json.dumps(stamps), self.task)])
        return {at: (value, note) for at, value, note, crc in rows if zlib.crc32(value) == crc}

    def by_content(self, content: bytes) -> Cached | None:
        query = "SELECT value, note, crc FROM results WHERE content = ? AND task = ?"
        rows = self._execute(query, [(content, self.task)])
        return next(((value, note) for value, note, crc in rows if zlib.crc32(value) == crc), None)

    def add_stamps(self, stamps: Iterable[tuple[int, bytes]]) -> None:
        self._execute("REPLACE INTO stamps VALUES (?, ?)", stamps)

    def add(self, content: bytes, result: Cached) -> None:
        row = content, self.task, *result, zlib.crc32(result[0])
        self._execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", [row])

    def _execute(self, query: str, rows: Iterable[tuple[object, ...]]) -> list[Any]:
        if not (database := self.database):
            return []
        try:
            with database:
                return [found for row in rows for found in database.execute(query, row)]
        except sqlite3.Error as error:
            self._give_up(error)
            return []

    def _give_up(self, error: Exception) -> None:
        _warn_unusable(self.path, str(error))
        self.close()


def cached_bytes(path: Path, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept at `path` with its checksum beside it."""
    seal = path.with_name(f"{path.name}.crc")
    with suppress(OSError):
        if seal.read_bytes() == _checksum(content := path.read_bytes()):
            return content
    content = make()
    try:
        for file, kept in ((path, content), (seal, _checksum(content))):
            with replacing(file) as draft:
                draft.write_bytes(kept)
    except OSError as error:
        _warn_unusable(path, error.strerror or str(error))
    return content


@cache  # so that it is said once
def _warn_unusable(path: Path, cause: str) -> None:
    advice = "so nothing is kept for next time; it is safe to delete"
    print(f"warning: {path} cannot be used ({cause}), {advice}", file=sys.stderr)


def _checksum(content: bytes) -> bytes:
    return b"%d %08x\n" % (len(content), zlib.crc32(content))


def cached_code_digest(*targets: str) -> str:
    """`code_digest`, which parses the source, unless no file of the package has changed."""
    if not all(target.startswith("shapecode.") for target in targets):
        return code_digest(*targets)
    name = value_digest([targets, _package_stamp()])
    kept = cached_bytes(cache_folder() / "digests" / name, lambda: code_digest(*targets).encode())
    return kept.decode()


@cache
def _package_stamp() -> str:
    return file_stamps(sorted(PACKAGE.rglob("*.py")))


def cache_folder() -> Path:
    """The user's cache, or a temporary folder if that cannot be written."""
    home = Path(os.getenv("XDG_CACHE_HOME") or "~/.cache", "shapecode")
    return _writable(os.path.expanduser(os.getenv("SHAPECODE_CACHE") or home))  # noqa: PTH111


@cache
def _writable(folder: str) -> Path:
    try:
        Path(folder).mkdir(0o700, parents=True, exist_ok=True)  # it holds pictures of the shapes
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        advice = "nothing is kept for next time; set SHAPECODE_CACHE to another folder"
        print(
            f"warning: {folder} cannot be written ({error.strerror}), so {advice}", file=sys.stderr
        )
        return Path(_scratch().name)
    return Path(folder)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="shapecode-")
