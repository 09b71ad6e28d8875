"""Decode the codes of test shapes and their blends, to measure them and to show them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shapecode.representations import having
from shapecode.representations.grid_code import CELLS, local_channels
from shapecode.representations.points.grid import Encoder
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import write_rows
from shapecode.studies.settings import ExampleSettings
from shapecode.studies.unicode.translation.measuring import blend_rows, likeness_rows, write_blends
from shapecode.support.types import Array
from shapecode.training.frozen import FrozenModel
from shapecode.training.model import ShapeUnicode
from shapecode.training.settings import Variant

PULL = 0.5  # at the middle, falling to 0 at the ends; more makes blends swell


def reconstruct_shapes(
    model: Path,
    rasters: Path,
    codes: Path,
    device: str,
    quality: Path,
    blends: Path,
    settings: Variant,
) -> None:
    """Measure test shapes against their decodings, along every trained path, and their blends."""
    frozen, store = FrozenModel(model, device, exclusive=True), RasterStore(rasters)
    test = read_codes(codes).of_split("test")
    rows, parts = store.rows_of(test.ids), list[pd.DataFrame]()
    for start in range(0, len(test.ids), SHAPES_PER_FILE):
        block = slice(start, start + SHAPES_PER_FILE)
        for target in store.rasters:
            truth = store.read(target, rows[block])
            for source in store.rasters if settings.translation else [target]:
                decoded = frozen.decode(target, test.means[source][block])
                parts += likeness_rows(test.ids[block], source, target, decoded, truth)
    write_rows(quality, pd.concat(parts))

    def blended(name: str, settle: bool) -> pd.DataFrame:
        def middles(first: Array, second: Array) -> Array:
            codes = test.means[name]
            return frozen.decode(name, blend(frozen, codes[first], codes[second], 0.5, settle))

        method = "settled" if settle else "straight"
        return blend_rows(method, name, store.read(name, rows), test.labels, middles)

    settles = [False, True] if settings.embedding and cloud_name(frozen.model) else [False]
    solid = having("largest_piece", store.rasters)[:1]
    write_blends(blends, [blended(name, settle) for name in solid for settle in settles])


def decode_examples(
    model: Path,
    rasters: Path,
    codes: Path,
    examples: Path,
    seed: int,
    representations: list[str],
    settings: ExampleSettings,
) -> None:
    """Decode a few test shapes, picked at random from different classes, for the figures."""
    frozen, store = FrozenModel(model, "cpu"), RasterStore(rasters)
    test, names = read_codes(codes).of_split("test"), representations
    chosen = test.random_examples(settings.count, seed)

    start, end = test.means[names[0]][chosen[:2]]
    shares = np.linspace(0, 1, settings.steps)[:, None]
    between = blend(frozen, start, end, shares, settle=False)
    arrays: dict[str, Any] = {"ids": test.ids[chosen], "labels": test.labels[chosen]}
    if cloud_name(frozen.model):
        arrays["settled"] = frozen.decode(names[0], blend(frozen, start, end, shares, settle=True))
    for target in names:
        arrays[f"input {target}"] = store.read(target, store.rows_of(test.ids[chosen]))
        arrays[f"between {target}"] = frozen.decode(target, between)
        for source in names:
            arrays[f"{source}>{target}"] = frozen.decode(target, test.means[source][chosen])
    np.savez_compressed(examples, names=names, **arrays)


def cloud_name(model: ShapeUnicode) -> str | None:
    """The representation that the grid's encoder of points reads, if the model has that."""
    return next((n for n, one in model.encoders.items() if type(one.body) is Encoder), None)


def blend(
    frozen: FrozenModel, first: Array, second: Array, shares: Array | float, settle: bool
) -> Array:
    """The codes at `shares` (B, 1) of the way. Only codes that all representations share settle."""
    codes = (first + shares * (second - first)).astype("float32")
    if settle and (name := cloud_name(frozen.model)):
        again = frozen.encode(name, frozen.decode(name, codes))
        local = CELLS * local_channels(codes.shape[1])
        codes[:, :local] += 4 * PULL * shares * (1 - shares) * (again - codes)[:, :local]
    return codes
