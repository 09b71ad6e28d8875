"""Small tables as people save them: any usual separator, a title on top, columns in any order."""

import csv
import io
import re
from pathlib import Path

from shapecode.support.errors import BadFileError

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 20
MAX_BYTES = 2**28
Places = dict[str, int]


def read_sheet(path: Path, columns: dict[str, set[str]], required: int) -> list[dict[str, str]]:
    """Rows by the keys of `columns`, which gives each one's accepted headings.

    The first `required` must be in the header. Each row also has its `line`.
    """
    text = read_user_text(path)
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        rows = [(line, cells) for line, cells in rows if any(cells)]
        for index, (_, header) in enumerate(rows[:MAX_TITLE_LINES]):
            names = [re.sub("[^a-z]", "", cell.lower()) for cell in header]
            found = {
                key: next(place for place, name in enumerate(names) if name in accepted)
                for key, accepted in columns.items()
                if accepted & set(names)
            }
            if set(list(columns)[:required]) <= set(found):
                body = [(line, cells) for line, cells in rows[index + 1 :] if cells != header]
                return [_row(path, line, cells, len(header), found) for line, cells in body]
    needed = ", ".join(list(columns)[:required])
    raise BadFileError(path, f"no header row that names the columns {needed}")


def read_user_text(path: Path) -> str:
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


def _row(path: Path, line: int, cells: list[str], width: int, found: Places) -> dict[str, str]:
    if any(cells[width:]):
        cause = f"line {line} has more cells than the header; quote a cell that holds a separator"
        raise BadFileError(path, cause)
    cells = cells + [""] * width
    return {key: cells[place] for key, place in found.items()} | {"line": str(line)}
