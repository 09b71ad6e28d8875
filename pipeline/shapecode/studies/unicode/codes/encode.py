"""Store every shape's mean code, from each representation."""

from pathlib import Path

import numpy as np

from shapecode.storage.codes import Codes, write_codes
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.training.frozen import FrozenModel


def run(model: Path, rasters: Path, split: Path, device: str, codes: Path) -> None:
    frozen, store, shapes = (
        FrozenModel(model, device, exclusive=True),
        RasterStore(rasters),
        read_rows(split),
    )
    rows = store.rows_of(shapes.id)
    blocks = [rows[start:][:SHAPES_PER_FILE] for start in range(0, len(rows), SHAPES_PER_FILE)]
    means = {
        name: np.concatenate([frozen.encode(name, store.read(name, block)) for block in blocks])
        for name in store.rasters
    }
    ids, labels, splits = (shapes[column].to_numpy(str) for column in ("id", "label", "split"))
    write_codes(codes, Codes(ids, labels, splits, means, frozen.digest))


if __name__ == "__main__":
    run_as_command(run)
