"""Small tables as people save them: any usual separator, a title on top, columns in any order."""

import csv
import io
import re
from pathlib import Path

from shapecode.support.errors import BadFileError
from shapecode.support.text import unescape_formula

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 20
MAX_BYTES = 2**28
END = "\0"  # no user's text holds it
Places = dict[str, int]
Row = tuple[int, list[str]]  # its first line, and its cells


def read_sheet(path: Path, columns: dict[str, list[str]], required: int) -> list[dict[str, str]]:
    """Rows by the keys of `columns`, which gives each one's accepted headings, the best first.

    The first `required` must be in the header. Each row also has its `line`.
    """
    text = read_user_text(path)
    for separator in SEPARATORS:
        *rows, last = _rows(text, separator)
        for index, (_, header) in enumerate(rows[:MAX_TITLE_LINES]):
            names = [re.sub("[^a-z]", "", cell.lower()) for cell in header]
            headings = {
                key: next(filter(names.__contains__, accepted), "")
                for key, accepted in columns.items()
            }
            if not all(list(headings.values())[:required]):
                continue
            if last[1] != [END]:
                raise _open_quote(path, last[0])
            found = {
                key: _place(path, header, names, name) for key, name in headings.items() if name
            }
            body = [(line, cells) for line, cells in rows[index + 1 :] if cells != header]
            return [_row(path, line, cells, len(header), found) for line, cells in body]
    needed = ", ".join(list(columns)[:required])
    raise BadFileError(path, f"no header row that names the columns {needed}")


def read_user_text(path: Path) -> str:
    """The text of a small file that a user wrote, or an error that names it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadFileError(path, f"larger than the limit of {MAX_BYTES // 2**20} MiB")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadFileError(path, "not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise BadFileError(path, error.strerror or str(error)) from None
    if "\0" in text:
        raise BadFileError(path, "not UTF-8 text, as it holds NUL; save it as UTF-8")
    return text


def filled_lines(path: Path) -> list[tuple[int, str]]:
    """Numbered, without those that a spreadsheet writes for an empty row or its separator."""
    lines = enumerate((line.strip() for line in read_user_text(path).split("\n")), 1)
    return [
        (number, line)
        for number, line in lines
        if line.strip(f"{SEPARATORS} ") and not line.startswith("sep=")
    ]


def _rows(text: str, separator: str) -> list[Row]:
    """The filled rows, and then one that is just END, unless an open quote has swallowed it."""
    reader = csv.reader(io.StringIO(f"{text}\n{END}"), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:  # a cell longer than the reader allows
        rows.append((line, []))
    return rows


def _place(path: Path, header: list[str], names: list[str], name: str) -> int:
    if len(places := [place for place, one in enumerate(names) if one == name]) > 1:
        first, second = (header[place] for place in places[:2])
        raise BadFileError(path, f"the columns {first!r} and {second!r} mean the same; rename one")
    return places[0]


def _row(path: Path, line: int, cells: list[str], width: int, found: Places) -> dict[str, str]:
    if any(cells[width:]):
        cause = f"line {line} has more cells than the header; quote a cell that holds a separator"
        raise BadFileError(path, cause)
    cells = cells + [""] * width
    if any("\n" in cells[place] for place in found.values()):
        raise _open_quote(path, line)
    # A table that one of our commands wrote may have been corrected, and given back.
    return {key: unescape_formula(cells[at]) for key, at in found.items()} | {"line": str(line)}


def _open_quote(path: Path, line: int) -> BadFileError:
    return BadFileError(path, f"line {line} opens a quote that it does not close")
