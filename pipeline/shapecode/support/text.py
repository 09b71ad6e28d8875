"""Users' own words, and nested settings by their dotted names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from shapecode.support.types import Json

FORMULA = re.compile(r"'*[=+\-@\t\r]")
HARMLESS = re.compile(r"[-+][\d,. ±]+(e[-+]\d+)?|-[xyz]")
INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
STOPS = " .,;:。、"


def escape_formula(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    return f"'{cell}" if FORMULA.match(cell) and not HARMLESS.fullmatch(cell) else cell


def unescape_formula(cell: str) -> str:
    """The inverse of `escape_formula`."""
    return cell[1:] if cell.startswith("'") and escape_formula(cell[1:]) == cell else cell


def csv_line(cells: Iterable[str]) -> str:
    """A row whose text stays text, in one cell, in any program that opens it."""
    # The writer quotes a carriage return only if its own line ending has one.
    csv.writer(line := io.StringIO()).writerow(map(escape_formula, cells))
    return line.getvalue().removesuffix("\r\n") + "\n"


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, spacing, a final stop or their encoding."""
    return " ".join(_tidied(name).replace("_", " ").split()).casefold() or name.strip()


def spellings(names: Iterable[str]) -> dict[str, str]:
    """For each name, the one spelling that stands for all with its key: a tidy one, if any."""
    spelt = {name: unicodedata.normalize("NFC", name) for name in names}
    ranked = sorted(spelt, key=lambda name: (_tidied(name) == spelt[name], name))
    chosen = {name_key(name): spelt[name] for name in ranked}
    return {name: chosen[name_key(name)] for name in spelt}


def _tidied(name: str) -> str:
    return unicodedata.normalize("NFKC", name).translate(INVISIBLE).strip().rstrip(STOPS)


def duration(seconds: float) -> str:
    """Seconds in words, such as "3 min 20 s"."""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def listed(words: Iterable[str]) -> str:
    """As in a sentence: "a, b and c"."""
    *others, last = [*words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 pair" or "2,000 pairs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def leaves(tree: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in nested dictionaries, with its dotted name."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def differing_settings(trees: list[Json]) -> dict[str, list[Any]]:
    """Each tree's value of the settings that are not the same in all, or None if it has none."""
    flat = [dict(leaves(tree)) for tree in trees]
    values = {name: [one.get(name) for one in flat] for tree in flat for name in tree}
    return {name: each for name, each in values.items() if each.count(each[0]) < len(each)}
