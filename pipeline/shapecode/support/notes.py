"""Telling the user what was assumed about a file."""

import sys
from pathlib import Path

from shapecode.support.files import as_text

FINDING = "finding: "  # starts a line that `shapecode run` repeats in its summary


def tell(path: Path | None, message: str) -> None:
    """Print one line about a file on stderr."""
    line = f"note: {as_text(path)}: {message}" if path else f"note: {message}"
    print(" ".join(line.splitlines()), file=sys.stderr)


def tell_left_out(path: Path | None, counts: dict[str, int]) -> None:
    """Say what was left out of a file, if anything was."""
    if counts:
        tell(path, f"left out {in_words(counts)}")


def in_words(counts: dict[str, int]) -> str:
    """Counts by kind, as a phrase."""
    return ", ".join(f"{what} ({count:,})" for what, count in counts.items())
