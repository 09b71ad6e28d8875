"""One table from the same table at several seeds, with the mean and spread of what differs."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from statistics import fmean, stdev

from shapecode.report.tables import (
    MISSING,
    NUMERAL,
    Finding,
    Table,
    are_numbers,
    is_blank,
    table_of,
    value_and_spread,
    write_table,
)
from shapecode.storage.records import read_json


def join_seeds(cards: list[Path], stem: Path, card: Path) -> None:
    """One table from the same table at several seeds, with the mean and spread of what differs."""
    first, *_ = tables = [table_of(read_json(path)) for path in cards]
    rows = [
        [_cell(cells) for cells in zip(*alike, strict=True)]
        for alike in zip(*(table.rows for table in tables), strict=True)
    ]
    findings = [_finding(alike) for alike in zip(*(one.findings for one in tables), strict=True)]
    note = f"Mean ± sample standard deviation over {len(cards)} seeds, where they differ."
    table = Table(first.title, f"{note} {first.caption}", first.columns, rows, findings)
    write_table(table, stem, card)


def _finding(seeds: Sequence[Finding]) -> Finding:
    scores = {name: fmean(one.scores[name] for one in seeds) for name in seeds[0].scores}
    return seeds[0]._replace(ours=_sentence([one.ours for one in seeds]), scores=scores)


def _cell(cells: Sequence[str]) -> str:
    if len(set(cells)) == 1 or not are_numbers(cells):
        return " / ".join(dict.fromkeys(cells))
    if any(map(is_blank, cells)):
        return MISSING
    numbers = [Decimal(value_and_spread(cell)[0]) for cell in cells]
    places = max(1, *(-int(number.as_tuple().exponent) for number in numbers))
    values = list(map(float, numbers))
    return f"{fmean(values):.{places}f} ± {stdev(values):.{places}f}"


def _sentence(sentences: list[str]) -> str:
    pieces = [re.split(f"({NUMERAL}(?<!\\.))", sentence) for sentence in sentences]
    return "".join(map(_cell, zip(*pieces, strict=True)))
