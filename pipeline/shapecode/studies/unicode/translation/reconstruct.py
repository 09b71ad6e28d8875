"""Measure test shapes against their decodings, along every trained path, and their blends."""

from pathlib import Path

import pandas as pd

from shapecode.representations import having
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Array, Settings
from shapecode.training.frozen import FrozenModel
from shapecode.studies.unicode.translation.blending import blend, cloud_name
from shapecode.studies.unicode.translation.measuring import blend_rows, likeness_rows, write_blends


def run(
    model: Path,
    rasters: Path,
    codes: Path,
    device: str,
    quality: Path,
    blends: Path,
    settings: Settings,
) -> None:
    frozen, store = FrozenModel(model, device, exclusive=True), RasterStore(rasters)
    test = read_codes(codes).of_split("test")
    rows, parts = store.rows_of(test.ids), list[pd.DataFrame]()
    for start in range(0, len(test.ids), SHAPES_PER_FILE):
        block = slice(start, start + SHAPES_PER_FILE)
        for target in store.rasters:
            truth = store.read(target, rows[block])
            for source in store.rasters if settings["translation"] else [target]:
                decoded = frozen.decode(target, test.means[source][block])
                parts += likeness_rows(test.ids[block], source, target, decoded, truth)
    write_rows(quality, pd.concat(parts))

    def blended(name: str, settle: bool) -> pd.DataFrame:
        def middles(first: Array, second: Array) -> Array:
            codes = test.means[name]
            return frozen.decode(name, blend(frozen, codes[first], codes[second], 0.5, settle))

        method = "settled" if settle else "straight"
        return blend_rows(method, name, store.read(name, rows), test.labels, middles)

    settles = [False, True] if settings["embedding"] and cloud_name(frozen.model) else [False]
    solid = having("largest_piece", store.rasters)[:1]
    write_blends(blends, [blended(name, settle) for name in solid for settle in settles])


if __name__ == "__main__":
    run_as_command(run)
