"""Errors that users can act on. Commands print these as a message, with no traceback."""

import errno
from pathlib import Path

from shapecode.support.kernel_cache import full_folder

NO_MEMORY = "needs more memory than this machine has free"


class ShapecodeError(Exception):
    """A fault in the input or the settings, not in the program."""


class BadFileError(ShapecodeError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def input_error(path: Path | None, cause: str) -> ShapecodeError:
    """The error for bad input, which names its file if it came from one."""
    return BadFileError(path, cause) if path else ShapecodeError(cause)


def error_line(error: BaseException) -> str:
    """What a command prints in place of a traceback."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC and not error.filename:
        return f"error: {full_folder() or 'the output'}: {error.strerror}"
    return f"error: {error}"
