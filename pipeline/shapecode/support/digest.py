"""Digests of settings and files, which decide what is rerun."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def value_digest(value: Any) -> str:
    """Sixteen hex digits that stand for any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_stamps(files: Iterable[Path]) -> str:
    """Changes when one of the files is added, removed, renamed or rewritten."""
    stamps = []
    for file in files:
        with suppress(OSError):  # it is missing, which whatever reads it reports
            stat = file.stat()
            stamps.append((str(file), stat.st_size, stat.st_mtime_ns))
    return value_digest(stamps)
