"""Files of arrays: NumPy's own, and Patrick Min's binvox."""

import re
from pathlib import Path

import numpy as np

from shapecode.io.polygons import FormatError, check_point_count
from shapecode.support.types import Array

MAX_COLUMNS = 12  # xyz, then such things as normals and colours
MAX_CELLS = 1024**3
HEADER = re.compile(
    rb"#binvox.*?\bdim\s+(\d{1,9})\s+(\d{1,9})\s+(\d{1,9}).*?\ndata\r?\n", re.DOTALL
)


def read_npy(path: Path) -> Array:
    """The file's array, mapped from disk. Pickled objects are refused."""
    try:
        # Mapped, so that a header cannot ask for more memory than its file has. Never a pickle.
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except ValueError:
        raise FormatError("not a whole NumPy file of plain numbers") from None


def points_in(array: Array) -> Array | None:
    """Rows (N, 3) of a cloud (N, 3 or more) or of point maps (..., H, W, 3). None of all else."""
    array = array.squeeze() if array.ndim > 2 else array
    if array.ndim == 2 and len(array) == 3 and array.shape[1] > MAX_COLUMNS:
        array = array.T
    # Bytes or booleans of that shape are a picture, or a thin grid.
    if array.ndim > 2 and array.dtype.itemsize > 1:
        if array.ndim == 3 == len(array) < array.shape[2] and not array.min() >= 0:
            array = np.moveaxis(array, 0, 2)
        if array.shape[-1] == 3 < array.shape[-2]:
            _check_one_shape(array)
            array = array.reshape(-1, 3)
    if array.ndim != 2 or not 3 <= array.shape[1] <= MAX_COLUMNS:
        return None
    check_point_count(len(array))
    return array[:, :3]


def _check_one_shape(maps: Array) -> None:
    """A batch of clouds (B, N, 3) is far wider than a picture, and in no order along its rows."""
    row = maps.reshape(-1, *maps.shape[-2:])[maps.shape[-3] // 2].astype(float)
    if maps.shape[-2] >= max(512, 3 * maps.shape[-3]):
        row = row[np.isfinite(row).all(axis=1)]
        if len(row) > 1 and np.median(np.abs(np.diff(row, axis=0))) > 0.3 * row.std(axis=0).mean():
            raise FormatError(
                f"an array of shape {maps.shape} is several clouds; give one at a time"
            )


class Binvox:
    """Occupancy, indexed [x, y, z]. Only the slices along x that are asked for are unpacked."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        header = HEADER.match(content[:4096])
        if header is None:
            raise FormatError("no binvox header")
        x, z, y = map(int, header.groups())
        if not 0 < x * y * z <= MAX_CELLS:
            raise FormatError("no cells, or more than the limit of 1024³")
        runs = np.frombuffer(content, np.uint8, offset=header.end())
        self.values, lengths = runs[: len(runs) // 2 * 2].reshape(-1, 2).T
        if lengths.sum(dtype=np.int64) != x * y * z:
            raise FormatError(f"cut short, or its runs do not fill {x} × {y} × {z} cells")
        self.ends: Array = lengths.cumsum(dtype=np.int32)
        self.shape: tuple[int, ...] = (x, y, z)

    def __getitem__(self, along_x: slice) -> Array:
        x, y, z = self.shape
        start, stop = (np.int32(index * y * z) for index in along_x.indices(x)[:2])
        runs = slice(self.ends.searchsorted(start), self.ends.searchsorted(stop) + 1)
        lengths = np.diff(self.ends[runs].clip(max=stop), prepend=start)
        return np.repeat(self.values[runs] > 0, lengths).reshape(-1, z, y).swapaxes(1, 2)
