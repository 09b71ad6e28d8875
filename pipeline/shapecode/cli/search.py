import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.api.model import mean_code
from shapecode.api.untrained import Description
from shapecode.cli.job import Job
from shapecode.cli.outputs import HITS, check_suffix, hit_rows, spare_labels, write_csv
from shapecode.storage.codes import SUFFIXES, read_codes
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.notes import tell
from shapecode.support.types import Array

SAME = 1e-4  # codes of one shape differ by rounding


class Known(NamedTuple):
    code: Array
    record: Array | None  # (1,)


def run(
    paths: list[Path],
    collection: list[Path] | None,
    collection_via: str | None,
    count: int,
    output: Path | None,
    sheet: Path | None,
    job: Job,
) -> int:
    check_suffix(output, ".csv")
    spare_labels(output, [*paths, *(collection or [])])
    check_suffix(sheet, ".png", ".pdf")
    job.model.check_names(collection_via)
    if count < 1:
        raise ShapecodeError("--count must be at least 1")
    stores = [path for path in collection or [] if path.suffix.lower() in SUFFIXES]
    queries = job.inputs(paths)
    members = (
        job.inputs([path for path in collection if path not in stores]) if collection else queries
    )
    if (
        sheet
        and sheet.exists()
        and sheet.parent.resolve() in map(Path.resolve, queries.files + members.files)
    ):
        raise BadFileError(sheet, "this is one of a shape's views, which a result must not replace")
    job.model.check_untrained()

    @cache
    def code(path: Path, via: str | None) -> Known:
        codes, record = job.described(path, via)
        return Known(mean_code(codes), record)

    asked = dict(queries.each("encode queries", lambda path: code(path, job.via)))
    if not collection:
        members.files = list(asked)  # those that are bad have been told of
    read = dict(members.each("encode collection", lambda path: code(path, collection_via)))
    known = _joined({path: _stored(path, collection_via, job) for path in stores}, read)
    if not known:
        raise ShapecodeError("the collection has no shape that could be read")
    names, found = list(known), dict[Path, list[tuple[Path, float]]]()
    lists = job.model.nearest(_stacked(asked.values()), _stacked(known.values()), count + 1)
    for query, nearest in zip(asked, lists, strict=True):
        hits = [(names[row], distance) for row, distance in nearest]
        found[query] = [(name, far) for name, far in hits if collection or name != query][:count]
    write_csv(output, HITS, hit_rows(found))
    if sheet and found:
        from shapecode.cli.sheet import draw_sheet  # Matplotlib is slow to load

        draw_sheet(
            sheet,
            found,
            lambda file, asked: job.picture(file, job.via if asked else collection_via),
        )
    return queries.exit_status or members.exit_status


def _stacked(shapes: Collection[Known]) -> Description:
    records = [one.record for one in shapes if one.record is not None]
    whole = records and len(records) == len(shapes)
    return Description(
        np.array([one.code for one in shapes]), np.concatenate(records) if whole else None
    )


def _joined(stores: dict[Path, dict[Path, Known]], read: dict[Path, Known]) -> dict[Path, Known]:
    """Where one name stands for different shapes, those from stores become STORE:NAME."""
    first: dict[Path, Array] = {}
    clashes = {
        name
        for codes in (*stores.values(), read)
        for name, (code, _) in codes.items()
        if np.linalg.norm(first.setdefault(name, code) - code) > SAME * np.linalg.norm(code)
    }
    return {
        Path(f"{store}:{name}") if name in clashes else name: code
        for store, codes in stores.items()
        for name, code in codes.items()
    } | read


def _stored(path: Path, via: str | None, job: Job) -> dict[Path, Known]:
    stored = read_codes(path)
    made = job.model.made(stored, path.with_name("model.safetensors"))
    if made is False:
        unnamed = "" if stored.model else ", or name none and do not lie beside this one's file"
        raise BadFileError(
            path, f"these codes are another model's{unnamed}; encode the shapes again"
        )
    if made is None:
        print(f"warning: {path} names no model, and this one cannot check it", file=sys.stderr)
    if via and via not in stored.means:
        raise BadFileError(path, f"holds no codes from {via}")
    tables = np.stack([means for name, means in stored.means.items() if via in (None, name)])
    rows = np.isfinite(tables[..., 0]).any(axis=0)
    side = None if via or job.via else job.model.untrained
    records = side.restored(stored.untrained) if side else None
    if side and records is None:
        tell(
            path,
            "holds only trained codes, so only they are compared; `shapecode encode` stores more",
        )
    return {
        Path(stored.ids[row]): Known(code, None if records is None else records[[row]])
        for row, code in zip(np.flatnonzero(rows), np.nanmean(tables[:, rows], axis=0), strict=True)
    }
