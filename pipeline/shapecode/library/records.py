"""A shape's code as it is cached and stored, and the distance between two."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from shapecode.library.computing import Work
from shapecode.library.options import GEOMETRIC, READY
from shapecode.support.types import Array

CALIBRATION = Path(__file__).with_name("calibration.npz")
VERSION = 1  # raise it with any change to what a shape's code is
VIEW_SIZE, GEOMETRY_SIZE, EIGENVALUES = 192, 64, 24
SIZES = {READY: VIEW_SIZE + GEOMETRY_SIZE, GEOMETRIC: GEOMETRY_SIZE}
DINO = "shapecode.library.pretrained.dino:DINO"
SPECTRUM = "spectrum"
BENT_APART, LEAST_SHARE = 0.12, 0.1


def record_type(code: str) -> np.dtype:
    """`spectrum` is NaN where there is none. `upright` is the rotation that stands it up."""
    fields = {"code": SIZES[code], SPECTRUM: EIGENVALUES, "upright": (3, 3)}
    return np.dtype([(name, "<f2", shape) for name, shape in fields.items()])


@cache
def identity(code: str) -> str:
    return f"{code} {VERSION} {hashlib.sha256(CALIBRATION.read_bytes()).hexdigest()[:12]}"


def encoding(code: str) -> Work:
    models, per_worker = ((DINO,), 8) if code == READY else ((), 60)
    return Work("encode", identity(code), "shapecode.library.code:record", models, per_worker)


def as_records(values: list[bytes], code: str) -> Array:
    return np.frombuffer(b"".join(values), record_type(code))


class Gallery:
    """Records, laid out to be compared with many queries."""

    def __init__(self, records: Array) -> None:
        self.codes = records["code"].astype(np.float32)
        self.squares = np.einsum("nd,nd->n", self.codes, self.codes)
        self.bending = np.flatnonzero(np.isfinite(records[SPECTRUM][:, 0]))
        self.spectra = records[SPECTRUM][self.bending].astype(float)

    def distances(self, queries: "Gallery") -> Array:
        """(Q, N): Euclidean, and shortened between poses of one figure, whose spectra agree."""
        squares = queries.squares[:, None] + self.squares - 2 * queries.codes @ self.codes.T
        distances = np.sqrt(np.where(squares <= 1e-5, 0, squares))  # what is less is rounding
        shares = (self.spectral_gaps(queries) / BENT_APART).clip(LEAST_SHARE, 1)
        distances[np.ix_(queries.bending, self.bending)] *= shares
        return distances

    def spectral_gaps(self, queries: "Gallery") -> Array:
        """The root mean square difference, between those on each side that have a spectrum."""
        ours, theirs = self.spectra, queries.spectra
        squares = (theirs**2).sum(axis=1)[:, None] + (ours**2).sum(axis=1) - 2 * theirs @ ours.T
        return np.sqrt(squares.clip(0) / EIGENVALUES)


def nearest(queries: Array, records: Array, count: int) -> tuple[Array, Array]:
    """Rows (Q, count) of `records`, the nearest first, and their distances."""
    gallery, count = Gallery(records), min(count, len(records))
    rows, distances = np.zeros((len(queries), count), int), np.zeros((len(queries), count))
    step = max(2**24 // max(len(records), 1), 1)
    for start in range(0, len(queries) if count else 0, step):
        block = gallery.distances(Gallery(queries[start : start + step]))
        best = np.sort(np.argpartition(block, count - 1)[:, :count])
        best = np.take_along_axis(
            best, np.take_along_axis(block, best, 1).argsort(kind="stable"), 1
        )
        rows[start : start + step] = best
        distances[start : start + step] = np.take_along_axis(block, best, 1)
    return rows, distances


def nearest_others(records: Array, count: int) -> tuple[Array, Array]:
    """`nearest`, where each shape searches all but itself."""
    rows, distances = nearest(records, records, count + 1)
    order = (rows == np.arange(len(rows))[:, None]).argsort(kind="stable")[:, :-1]
    return np.take_along_axis(rows, order, 1), np.take_along_axis(distances, order, 1)
