"""The Zarr store of rasters: one array for each representation, one row for each shape."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import ArrayLike

from shapecode.storage.atomic import replacing
from shapecode.storage.versions import RASTERS_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

SHAPES_PER_FILE = 512
SHAPES_PER_CHUNK = 16

RasterRow = tuple[str, dict[str, Array]]


def write_store(path: Path, shapes: Iterable[RasterRow], rasters: dict[str, Json]) -> None:
    """Stream shapes into a new store. An older store there is replaced only on success."""
    _check_replaceable(path)
    names = sorted(rasters)
    ids: list[str] = []
    checksums: list[list[int]] = []
    with replacing(path) as draft:
        group = zarr.open_group(draft, mode="w")
        remaining = iter(shapes)
        while block := list(islice(remaining, SHAPES_PER_FILE)):
            for name in names:
                _append(group, name, np.stack([shape[name] for _, shape in block]))
            ids += [shape_id for shape_id, _ in block]
            checksums += [[_checksum(shape[name]) for name in names] for _, shape in block]
        table = np.array(checksums, "<u8").reshape(len(ids), len(names))
        rows = max(len(ids), 1)
        group.create_array("ids", shape=len(ids), chunks=(rows,), dtype=str)[:] = np.array(ids, "T")
        group.create_array("checksums", data=table, chunks=(rows, len(names)))
        summary: Json = {"count": len(ids), "digest": _digest(ids, table), "rasters": rasters}
        group.attrs.update(RASTERS_FORMAT.stamp() | summary)


class RasterStore:
    """Zarr reads a lost file as zeros, so files are checked on opening and rows on reading."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = Path(path).expanduser()
        try:
            group = zarr.open_group(path, mode="r")
            header: dict[str, Any] = group.attrs.asdict()
            RASTERS_FORMAT.check(path, header)
            self.rasters: dict[str, Json] = dict(sorted(header["rasters"].items()))
            self.digest: str = header["digest"]
            self.ids: list[str] = np.asarray(_array(group, "ids")[:]).tolist()
            self.checksums = np.asarray(_array(group, "checksums")[:])
            self.arrays = {name: _array(group, name) for name in self.rasters if self.ids}
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise self._damaged(str(error)) from None
        if len(self.ids) != header["count"] or _digest(self.ids, self.checksums) != self.digest:
            raise self._damaged("its ids or checksums do not match its digest")
        for name, array in self.arrays.items():
            for start in range(0, len(self.ids), SHAPES_PER_FILE):
                block = (start // SHAPES_PER_FILE,) + (0,) * (array.ndim - 1)
                if not (path / name / array.metadata.encode_chunk_key(block)).exists():
                    raise self._damaged(f"the file of {name} from row {start} is missing")

    def contents(self, names: Iterable[str] = ()) -> list[str]:
        """For each shape, text that is equal if the named rasters, or all of them, are."""
        columns = [list(self.rasters).index(name) for name in names or self.rasters]
        return [row.tobytes().hex() for row in self.checksums[:, columns]]

    def rows_of(self, ids: str | Iterable[str]) -> Array:
        """The rows (N,) of one id, or of several."""
        row = {shape_id: index for index, shape_id in enumerate(self.ids)}
        return np.array([row[one] for one in ([ids] if isinstance(ids, str) else ids)], np.int64)

    def read(self, name: str, rows: ArrayLike) -> Array:
        """The rasters (N, ...) at `rows`, or with those ids, in that order."""
        rows = np.atleast_1d(rows)
        if rows.dtype.kind in "UO":
            rows = self.rows_of(rows)
        else:  # as NumPy indexes: from the end, by a mask, and never out of range
            rows = np.arange(len(self.ids))[rows if rows.size else []]
        array = self.arrays[name]
        rasters = np.empty((len(rows), *array.shape[1:]), array.dtype)
        files = rows // SHAPES_PER_FILE
        for file in np.unique(files):
            wanted = rows[files == file]
            first, last = int(wanted.min()), int(wanted.max())
            try:
                rasters[files == file] = np.asarray(array[first : last + 1])[wanted - first]
            except (OSError, ValueError, RuntimeError) as error:
                raise self._damaged(f"{name} cannot be decoded: {error}") from None
        expected = self.checksums[rows, list(self.rasters).index(name)]
        if [_checksum(raster) for raster in rasters] != expected.tolist():
            raise self._damaged(f"{name} do not match their checksums")
        return rasters

    def __iter__(self) -> Iterator[RasterRow]:
        for start in range(0, len(self.ids), SHAPES_PER_FILE):
            rows = np.arange(start, min(start + SHAPES_PER_FILE, len(self.ids)))
            block = {name: self.read(name, rows) for name in self.rasters}
            for index, row in enumerate(rows):
                yield self.ids[row], {name: block[name][index] for name in block}

    def _damaged(self, cause: str) -> BadFileError:
        return BadFileError(self.path, f"incomplete or damaged ({cause}); rasterise it again")


def _check_replaceable(path: Path) -> None:
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    try:
        header: dict[str, Any] = zarr.open_group(path, mode="r").attrs.asdict()
        ours = {"zarr.json", "ids", "checksums", *header["rasters"]}
        ours_alone = all(item.name in ours or item.name[0] == "." for item in path.iterdir())
    except (OSError, ValueError, KeyError, TypeError):
        ours_alone = False
    if not ours_alone or header.get("format") != RASTERS_FORMAT.name:
        raise BadFileError(path, "already holds something other than rasters; choose another path")


def _append(group: zarr.Group, name: str, block: Array) -> None:
    if name not in group:
        group.create_array(
            name,
            shape=(0, *block.shape[1:]),
            dtype=block.dtype,
            chunks=(SHAPES_PER_CHUNK, *block.shape[1:]),
            shards=(SHAPES_PER_FILE, *block.shape[1:]),
        )
    _array(group, name).with_config({"write_empty_chunks": True}).append(block)


def _array(group: zarr.Group, name: str) -> "zarr.Array[Any]":
    array = group[name]
    if not isinstance(array, zarr.Array):
        raise KeyError(name)
    return array


def _checksum(raster: Array) -> int:
    return int.from_bytes(hashlib.sha256(raster.tobytes()).digest()[:8], "little")


def _digest(ids: list[str], checksums: Array) -> str:
    return hashlib.sha256("\0".join(ids).encode() + checksums.tobytes()).hexdigest()
