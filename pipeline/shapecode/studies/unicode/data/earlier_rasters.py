"""The last run's store, as a cache. If anything is amiss with it, shapes are rasterised again."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from shapecode.storage.rasters import SHAPES_PER_CHUNK, RasterStore
from shapecode.storage.records import read_rows
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

ROWS_PER_READ = 4 * SHAPES_PER_CHUNK


class EarlierRasters:
    def __init__(self, rasters: Path, keys: Path) -> None:
        self.rows: dict[str, int] = {}
        self.block: dict[str, Array] = {}
        self.start, self.reused = -1, 0
        with suppress(BadFileError, OSError, ValueError):
            self.store, listed = RasterStore(rasters), read_rows(keys)
            # By content, so keys that belong to another store find nothing.
            row_of = {content: row for row, content in enumerate(self.store.contents())}
            pairs = zip(listed.key, listed.content, strict=True)
            self.rows = {
                key: row_of[content] for key, content in pairs if key and content in row_of
            }

    def get(self, key: str) -> dict[str, Array] | None:
        if key not in self.rows:
            return None
        offset = self.rows[key] % ROWS_PER_READ
        if (start := self.rows[key] - offset) != self.start:
            rows = np.arange(start, min(start + ROWS_PER_READ, len(self.store.ids)))
            try:
                self.block = {name: self.store.read(name, rows) for name in self.store.rasters}
            except BadFileError:
                return None
            self.start = start
        self.reused += 1
        return {name: rasters[offset].copy() for name, rasters in self.block.items()}
