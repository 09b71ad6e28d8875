"""The table under a collection: how it is filled, stored, joined and searched."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.embedders import Embedder
from shapecode.shape.sources import Name, Source
from shapecode.storage.codes import Codes, open_codes, read_codes
from shapecode.support.files import as_text
from shapecode.support.types import Array

BLOCK = 2**24  # distances at once


class Rows(NamedTuple):
    """For N shapes."""

    names: list[Name]
    records: Array
    sources: list[Source | None]  # None for a stored code
    labels: Array
    splits: Array
    second: dict[int, Array]  # by position, the record (1,) of a shape's other reading

    @classmethod
    def of(cls, records: Array, names: Iterable[Name] | None = None) -> "Rows":
        """Of bare records (N,), which are named by their positions unless there are `names`."""
        named, blank = range(len(records)) if names is None else names, np.full(len(records), "")
        return cls(list(named), records, [None] * len(records), blank, blank, {})

    @classmethod
    def from_results(
        cls, sources: Mapping[Name, Source], results: list[bytes | None], embedder: Embedder
    ) -> "Rows":
        """Each result is one or two records, or None for a file that was refused."""
        kind, values = embedder.record_type, list(filter(None, results))
        names = [name for name, value in zip(sources, results, strict=True) if value]
        size = kind.itemsize
        records = np.frombuffer(b"".join(value[:size] for value in values), kind)
        second = {
            at: np.frombuffer(one[size:], kind) for at, one in enumerate(values) if len(one) > size
        }
        return cls.of(records, names)._replace(
            sources=[sources[name] for name in names], second=second
        )

    @classmethod
    def from_store(cls, path: Path, embedder: Embedder) -> "Rows":
        return cls.from_codes(read_codes(path), path, embedder)

    @classmethod
    def from_codes(cls, stored: Codes, path: Path, embedder: Embedder) -> "Rows":
        rows = cls.of(embedder.from_store(stored, path), stored.ids.tolist())
        rows = rows._replace(labels=stored.labels, splits=stored.splits)
        if stored.second:
            position = {name: at for at, name in enumerate(rows.names)}
            records = embedder.from_store(stored.second, path)[:, None]
            rows.second.update(
                zip(map(position.__getitem__, stored.second.ids), records, strict=True)
            )
        usable = embedder.usable_rows(rows.records, path)
        return rows if usable.all() else rows.take(np.flatnonzero(usable).tolist())

    def to_store(self, embedder: Embedder) -> Codes:
        columns = np.array(list(map(str, self.names))), self.labels, self.splits
        codes, (at, others) = embedder.to_store(self.records, *columns), self.second_readings()
        second = embedder.to_store(others, *(one[at] for one in columns)) if self.second else None
        return replace(codes, second=second)

    def take(self, positions: list[int]) -> "Rows":
        second = {new: self.second[at] for new, at in enumerate(positions) if at in self.second}
        names, sources = (
            [self.names[at] for at in positions],
            [self.sources[at] for at in positions],
        )
        labels, splits = self.labels[positions], self.splits[positions]
        return Rows(names, self.records[positions], sources, labels, splits, second)

    def source_of(self, at: int) -> Source | None:
        """For a stored code, the file that it is named after, if there is one."""
        name = str(self.names[at])
        return self.sources[at] or (name if os.path.isfile(name) else None)  # noqa: PTH113 (a name may be too long)

    def second_readings(self) -> tuple[Array, Array]:
        """The positions (M,) of the shapes that have one, and their records (M,)."""
        return np.array(list(self.second), int), np.concatenate(
            [self.records[:0], *self.second.values()]
        )


def concatenate_rows(parts: list[Rows]) -> Rows:
    """End to end."""
    starts = np.cumsum([0, *(len(part.names) for part in parts)]).tolist()
    return Rows(
        [name for part in parts for name in part.names],
        np.concatenate([part.records for part in parts]),
        [source for part in parts for source in part.sources],
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.splits for part in parts]),
        {
            start + at: one
            for start, part in zip(starts, parts, strict=False)
            for at, one in part.second.items()
        },
    )


def merge_rows(stores: dict[Path, Rows], fresh: Rows, embedder: Embedder) -> Rows:
    """A shape that is there twice counts once, and keeps its label and split.

    Where one name stands for different shapes, those from stores become STORE:NAME.
    """
    if len(parts := [part for part in (*stores.values(), fresh) if part.names]) < 2:
        return parts[0] if parts else fresh
    rows, by_name = concatenate_rows(parts), defaultdict[Name, list[int]](list)

    def is_same(first: int, second: int) -> bool:
        ours, theirs = embedder.codes(rows.records[[first, second]])
        is_near = np.linalg.norm(ours - theirs) <= embedder.same_within * np.linalg.norm(ours)
        return bool(is_near) and len(set(rows.labels[[first, second]]) - {""}) < 2

    for at, name in enumerate(rows.names):
        for earlier in [one for one in by_name[name] if is_same(one, at)]:
            by_name[name].remove(earlier)
            for column in (rows.labels, rows.splits):
                column[at] = column[at] or column[earlier]
        by_name[name].append(at)
    origins = [path for path, part in stores.items() for _ in part.names]
    for name, positions in by_name.items():
        for at in positions if len(positions) > 1 else []:
            rows.names[at] = f"{as_text(origins[at])}:{name}" if at < len(origins) else name
    return rows.take([at for positions in by_name.values() for at in positions])


def nearest(embedder: Embedder, queries: Rows, gallery: Rows, count: int) -> tuple[Array, Array]:
    """Positions (Q, count) in the gallery, the nearest first, and their distances.

    Two shapes are as near as their nearest readings, after the penalty for a second one. Two
    second readings are not compared, as any two scans look alike while both have their floors.
    """
    size, penalty = len(gallery.names), embedder.second_reading_penalty
    twice, others = gallery.second_readings()
    index = embedder.index(
        np.concatenate([gallery.records, others]) if len(twice) else gallery.records
    )

    shape, step = (len(queries.names), min(count, size)), max(BLOCK // max(size, 1), 1)
    positions, distances = np.zeros(shape, int), np.zeros(shape)
    asked_twice, asked_others = queries.second_readings()
    for start in range(0, shape[0] if shape[1] else 0, step):
        apart = index(queries.records[start : start + step])
        block = apart[:, :size]
        block[:, twice] = np.minimum(block[:, twice], penalty * apart[:, size:])
        if (inside := (start <= asked_twice) & (asked_twice < start + step)).any():
            at, second = asked_twice[inside] - start, index(asked_others[inside])[:, :size]
            block[at] = np.minimum(block[at], penalty * second)
        best = np.sort(np.argpartition(block, shape[1] - 1)[:, : shape[1]])
        best = np.take_along_axis(
            best, np.take_along_axis(block, best, 1).argsort(kind="stable"), 1
        )
        positions[start : start + step] = best
        distances[start : start + step] = np.take_along_axis(block, best, 1)
    return positions, distances


def nearest_in_store(path: Path, embedder: Embedder, queries: Rows, count: int) -> Rows:
    """The stored rows that are among any query's `count` nearest. The file is never held whole."""
    with open_codes(path) as stored:
        if len(queries.names) * count >= stored.count / 4:
            return Rows.from_codes(stored.read(slice(None)), path, embedder)
        rows, apart = np.zeros((len(queries.names), 0), int), np.zeros((len(queries.names), 0))
        # The last reading says what there is to say of the file.
        with redirect_stderr(io.StringIO()):
            for block in stored.blocks():
                some = Rows.from_codes(stored.read(block, named=False), path, embedder)
                positions, distances = nearest(embedder, queries, some, count)
                rows, apart = np.c_[rows, block.start + positions], np.c_[apart, distances]
                best = apart.argsort(axis=1, kind="stable")[:, :count]
                rows, apart = (np.take_along_axis(one, best, 1) for one in (rows, apart))
        return Rows.from_codes(stored.read(np.unique(rows)), path, embedder)


def nearest_others(embedder: Embedder, rows: Rows, count: int) -> tuple[Array, Array]:
    """`nearest`, where each shape searches all but itself."""
    positions, distances = nearest(embedder, rows, rows, count + 1)
    order = (positions == np.arange(len(positions))[:, None]).argsort(kind="stable")[:, :-1]
    return np.take_along_axis(positions, order, 1), np.take_along_axis(distances, order, 1)
