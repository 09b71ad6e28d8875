"""Frozen codes in HDF5: one row for each shape, one table for each representation."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapecode.storage.atomic import replacing
from shapecode.storage.versions import CODES_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

STORE_SUFFIXES = (".h5", ".hdf5")
TEXT_COLUMNS = ("ids", "labels", "splits")
CHUNK_BYTES, BLOCK_BYTES = 2**18, 2**22
# What a head can train on, apart from one representation.
ALL, MIX = "all", "mix"


class UntrainedCodes(NamedTuple):
    """The same shapes' codes of a kind that needs no training, as rows with named fields."""

    name: str
    records: Array


@dataclass(frozen=True)
class Codes:
    """For N shapes: text columns (N,), and by representation the codes (N, code_size)."""

    ids: Array
    labels: Array
    splits: Array
    means: dict[str, Array]
    model: str = ""  # a digest of the model's file, if it is known
    untrained: UntrainedCodes | None = None
    second: "Codes | None" = None  # of the other reading of each shape that may hold clutter

    def of_split(self, split: str) -> "Codes":
        return self.at(self.splits == split)

    def labelled(self) -> "Codes":
        return self.at(self.labels != "")

    def at(self, rows: Array) -> "Codes":
        means = {name: codes[rows] for name, codes in self.means.items()}
        untrained = self.untrained and self.untrained._replace(records=self.untrained.records[rows])
        return Codes(
            self.ids[rows], self.labels[rows], self.splits[rows], means, self.model, untrained
        )

    def given_as(self, source: str, seed: int) -> Array:
        """One code a shape. In a MIX, each shape comes in one representation, dealt at random."""
        if source != MIX:
            return self.means[source]
        dealt = np.random.default_rng(seed).permutation(len(self.ids)) % len(self.means)
        return np.stack(list(self.means.values()))[dealt, np.arange(len(self.ids))]

    def stacked(self, source: str, seed: int) -> Array:
        """(sources, shapes, code_size), where only ALL has more than one source."""
        return np.stack(
            list(self.means.values()) if source == ALL else [self.given_as(source, seed)]
        )

    def random_examples(self, count: int, seed: int) -> Array:
        """Rows picked at random, from different classes while there are any left."""
        order = np.random.default_rng(seed).permutation(len(self.ids))
        firsts = np.sort(np.unique(self.labels[order], return_index=True)[1])
        return np.concatenate([order[firsts], np.delete(order, firsts)])[:count]


def write_codes(path: Path, codes: Codes) -> None:
    """Replace the file at `path`, once the new one is complete."""
    import h5py  # slow to load

    def table(group: h5py.Group, name: str, rows: Array) -> None:
        # Chunks of whole rows, so that a block of rows is one read.
        count = min(CHUNK_BYTES // max(rows[:1].nbytes, 1) or 1, len(rows))
        chunks = (count, *rows.shape[1:]) if rows.size else None
        group.create_dataset(name, data=rows, chunks=chunks, fletcher32=bool(chunks))

    def fill(group: h5py.Group, codes: Codes) -> None:
        for column in TEXT_COLUMNS:
            group.create_dataset(column, data=getattr(codes, column).tolist(), dtype=text)
        tables = group.create_group("codes", track_order=True)
        for name, means in codes.means.items():
            table(
                tables,
                name,
                means if means.dtype == np.float16 else means.astype(np.float32, copy=False),
            )
        if codes.untrained:
            table(group, "untrained", codes.untrained.records)
            group["untrained"].attrs["name"] = codes.untrained.name
        if codes.second:
            fill(second := group.create_group("second_reading"), codes.second)
            second["rows"] = _positions(codes.second.ids, codes.ids)

    text = h5py.string_dtype()
    # Built in memory, as HDF5 crashes when a disk fills up.
    with h5py.File(content := io.BytesIO(), "w") as file:
        fill(file, codes)
        file.attrs.update(CODES_FORMAT.stamp() | {"model": codes.model})
    with replacing(path) as draft:
        draft.write_bytes(content.getbuffer())


def read_codes(path: Path) -> Codes:
    """The whole file. One that is damaged or in another format is refused."""
    with open_codes(path) as stored:
        return stored.read(slice(None))


@contextmanager
def open_codes(path: Path) -> Iterator["StoredCodes"]:
    """For reading a large file in parts."""
    import h5py

    with _refusing(path):
        file = h5py.File(path, "r", rdcc_nbytes=0)
    with file:
        CODES_FORMAT.check(path, file.attrs)
        with _refusing(path):
            stored = StoredCodes(path, file)
        yield stored


class StoredCodes:
    def __init__(self, path: Path, group: Any) -> None:
        self.path, self.group, self.model = path, group, group.file.attrs.get("model", "")
        self.count, self.tables = len(group["ids"]), dict(group["codes"].items())
        self.untrained, second = group.get("untrained"), group.get("second_reading")
        self.second = StoredCodes(path, second).read(slice(None)) if second else None
        if self.second:
            # Files from before `rows` was written name them only by their ids.
            ids = None if "rows" in second else group["ids"].asstr()[:]
            self.twice = second["rows"][:] if ids is None else _positions(self.second.ids, ids)

    def blocks(self) -> Iterator[slice]:
        """Rows that are few enough to stay in the processor's cache, in whole chunks."""
        first = next(iter(self.tables.values()), self.group["ids"])
        chunk = (first.chunks or [1])[0]
        step = chunk * max(BLOCK_BYTES * self.count // max(first.nbytes * chunk, 1), 1)
        return (slice(at, min(at + step, self.count)) for at in range(0, self.count, step))

    def read(self, rows: slice | Array, named: bool = True) -> Codes:
        """`rows` rise. Unless `named`, the ids are their numbers, and there are no labels."""
        numbers = np.arange(*rows.indices(self.count)) if isinstance(rows, slice) else rows
        with _refusing(self.path):
            ids, labels, splits = (
                (self.group[name].asstr()[rows].astype(str) for name in TEXT_COLUMNS)
                if named
                else (numbers, *[np.full(len(numbers), "")] * 2)
            )
            means, more = {name: table[rows] for name, table in self.tables.items()}, self.untrained
            untrained = None if more is None else UntrainedCodes(more.attrs["name"], more[rows])
        second = None
        if self.second and (inside := np.isin(self.twice, numbers)).any():
            second = replace(
                self.second.at(inside), ids=ids[numbers.searchsorted(self.twice[inside])]
            )
        return Codes(ids, labels, splits, means, self.model, untrained, second)


def _positions(some: Array, ids: Array) -> Array:
    position = {name: at for at, name in enumerate(ids.tolist())}
    return np.array([position[name] for name in some.tolist()])


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        raise BadFileError(path, f"cannot be read as codes ({error})") from None


def is_store(shape: object) -> bool:
    """Whether it names a file of stored codes."""
    return isinstance(shape, str | os.PathLike) and Path(shape).suffix.lower() in STORE_SUFFIXES
