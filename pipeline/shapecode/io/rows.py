"""Rows of numbers in a text file, whose lines are kept as places in its bytes."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.io.polygons import FormatError, ranges, run_starts
from shapecode.support.types import Array

# Less text is not worth the half second that loading the compiled scanner takes.
MIN_SCANNED_BYTES = 2**13
NEWLINE, SPACE = b"\n "


@dataclass(frozen=True)
class Lines:
    content: bytes
    starts: Array
    ends: Array

    @classmethod
    def of(cls, content: bytes) -> "Lines":
        """The lines that hold more than white space, each from its first word."""
        content = content.removeprefix(codecs.BOM_UTF8) + b"\n\n\n"
        text = np.frombuffer(content, np.uint8)
        breaks = text == NEWLINE
        if b"\r" in content:
            breaks |= text == ord("\r")
        ends = np.flatnonzero(breaks)
        starts = np.concatenate([[0], ends[:-1] + 1])
        if ((text[starts] <= SPACE) & (starts < ends)).any():
            return cls.of(re.sub(rb"(?<![^\r\n])[\x00-\x09\x0b\x0c\x0e- ]+", b"", content))
        return cls(content, starts[starts < ends], ends[starts < ends])

    def __len__(self) -> int:
        return len(self.starts)

    def pick(self, rows: slice | Array) -> "Lines":
        return Lines(self.content, self.starts[rows], self.ends[rows])

    def letter(self, place: int) -> Array:
        """Each line's byte at one of its first three places, in lower case if it is a letter."""
        return np.frombuffer(self.content, np.uint8)[self.starts + place] | 32

    def after(self, skipped: int) -> "Lines":
        return Lines(self.content, self.starts + skipped, self.ends)

    def text(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.content[start:end].decode(errors="surrogateescape") for start, end in spans]

    def numbers(self, what: str, field: int | None = None) -> "Rows":
        """With a `field`, each word has parts between slashes, and that part is its number."""
        if (size := int((self.ends - self.starts).sum())) >= MIN_SCANNED_BYTES and not field:
            from shapecode.io.scanning import scan

            if scanned := scan(self.content, self.starts, self.ends, size, field is not None):
                return Rows(scanned[0], run_starts(scanned[1]), scanned[1])
        lines = self.text()
        if field is not None:
            try:
                lines = [
                    " ".join(w.split("/")[field] or "/" for w in line.split()) for line in lines
                ]
            except IndexError:
                raise FormatError(f"some {what} are missing") from None
        return Rows.parse(lines, what)


def without_comments(content: bytes) -> bytes:
    """The text without what follows # on each line."""
    return re.sub(rb"#[^\r\n]*", b"", content) if b"#" in content else content


def read_text(path: Path) -> str:
    """The file as UTF-8, with other bytes replaced."""
    # Only comments and names hold anything but ASCII, and neither is used.
    return path.read_text(encoding="utf-8-sig", errors="replace")


def filled_lines(text: str) -> list[str]:
    """The lines that hold more than white space."""
    return [line for line in text.split("\n") if line and not line.isspace()]


class Rows(NamedTuple):
    values: Array
    starts: Array
    lengths: Array

    @classmethod
    def parse(cls, lines: list[str], what: str) -> "Rows":
        lengths = np.fromiter(map(len, map(str.split, lines)), np.int64, len(lines))
        text = " ".join(lines)
        try:
            values = np.array(text.split(), dtype=float)
        except ValueError as error:
            if "," in text:
                raise FormatError(
                    f"commas in the {what}; numbers need decimal points, and spaces between them"
                ) from None
            word = str(error).partition(": ")[2][:40]
            raise FormatError(f"{word} in the {what} is not a number") from None
        return cls(values, run_starts(lengths), lengths)

    def positions(self) -> Array:
        """The first three numbers of each row."""
        if (found := self.three_from(0)) is None:
            short = np.argmax(self.lengths < 3) + 1
            raise FormatError(f"vertex {short} has fewer than three coordinates")
        return found

    def three_from(self, column: int) -> Array | None:
        """(rows, 3), or None if a row is too short."""
        if (self.lengths < column + 3).any():
            return None
        if (table := self.table()) is not None:
            return table[:, column : column + 3].copy()
        return self.values[self.starts[:, None] + column + np.arange(3)]

    def table(self) -> Array | None:
        """If the rows are equally long, as is usual, nothing needs gathering."""
        even = len(self.lengths) and (self.lengths == self.lengths[0]).all()
        return self.values.reshape(len(self.lengths), -1) if even and self.lengths[0] else None

    def counted_lists(self, offsets: Array | int, what: str) -> tuple[Array, Array]:
        """Read `n item1 … itemn` at an offset in each row: the items end to end, and each n."""
        room = self.lengths - offsets - 1
        if (room < 0).any():
            raise FormatError(f"{what} {np.argmax(room < 0) + 1} is cut short")
        positions: Array = np.add(self.starts, offsets)
        sizes = whole_numbers(self.values[positions], f"{what} sizes")
        if (wrong := np.flatnonzero((sizes < 0) | (sizes > room))).size:
            row = wrong[0]
            raise FormatError(f"{what} {row + 1} declares {sizes[row]} entries but has {room[row]}")
        if np.ndim(offsets) == 0 and (sizes == room).all() and (table := self.table()) is not None:
            return table[:, offsets + 1 :].ravel(), sizes
        return self.values[ranges(positions + 1, sizes)], sizes


def whole_numbers(values: Array, what: str) -> Array:
    """The values as integers. If one is not whole, the error names `what` they are."""
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if (whole != values).any() or not -(2**53) < whole.min(initial=0) <= whole.max(
        initial=0
    ) < 2**53:
        raise FormatError(f"the {what} are not all whole numbers")
    return whole
