"""Frozen codes in HDF5: one row for each shape, one table for each representation."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.storage.atomic import replacing
from shapecode.storage.versions import CODES_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

STORE_SUFFIXES = (".h5", ".hdf5")
TEXT_COLUMNS = ("ids", "labels", "splits")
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
        return self._at(self.splits == split)

    def labelled(self) -> "Codes":
        return self._at(self.labels != "")

    def _at(self, rows: Array) -> "Codes":
        means = {name: codes[rows] for name, codes in self.means.items()}
        return Codes(self.ids[rows], self.labels[rows], self.splits[rows], means, self.model)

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

    def fill(group: h5py.Group, codes: Codes) -> None:
        for column in TEXT_COLUMNS:
            group.create_dataset(column, data=getattr(codes, column).tolist(), dtype=text)
        tables = group.create_group("codes", track_order=True)
        for name, means in codes.means.items():
            tables.create_dataset(name, data=means, dtype=np.float32, fletcher32=len(means) > 0)
        if codes.untrained:
            group.create_dataset("untrained", data=codes.untrained.records, fletcher32=True)
            group["untrained"].attrs["name"] = codes.untrained.name
        if codes.second:
            fill(group.create_group("second_reading"), codes.second)

    text = h5py.string_dtype()
    # Built in memory, as HDF5 crashes when a disk fills up.
    with h5py.File(content := io.BytesIO(), "w") as file:
        fill(file, codes)
        file.attrs.update(CODES_FORMAT.stamp() | {"model": codes.model})
    with replacing(path) as draft:
        draft.write_bytes(content.getbuffer())


def read_codes(path: Path) -> Codes:
    """The whole file. One that is damaged or in another format is refused."""
    import h5py

    def read(group: h5py.Group) -> Codes:
        ids, labels, splits = (group[name].asstr()[:].astype(str) for name in TEXT_COLUMNS)
        means = {name: table[:] for name, table in group["codes"].items()}
        more, second = group.get("untrained"), group.get("second_reading")
        untrained = None if more is None else UntrainedCodes(more.attrs["name"], more[:])
        model = group.file.attrs.get("model", "")
        return Codes(ids, labels, splits, means, model, untrained, read(second) if second else None)

    try:
        with h5py.File(path, "r") as file:
            CODES_FORMAT.check(path, file.attrs)
            return read(file)
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        raise BadFileError(path, f"cannot be read as codes ({error})") from None


def is_store(shape: object) -> bool:
    """Whether it names a file of stored codes."""
    return isinstance(shape, str | os.PathLike) and Path(shape).suffix.lower() in STORE_SUFFIXES
