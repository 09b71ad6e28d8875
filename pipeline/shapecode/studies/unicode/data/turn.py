"""Rasterise some training shapes again, turned at random.

Aligned furniture has few slanting or round surfaces. These copies teach a model to hold them.
"""

from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapecode.datasets.catalogue import load_entry
from shapecode.representations.shapes import formats_of, rasterise_shape
from shapecode.storage.rasters import RasterRow, write_store
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.progress import Progress
from shapecode.support.types import Settings


def run(catalogue: Path, split: Path, turned: Path, settings: Settings) -> None:
    rng, ids = (
        np.random.default_rng(settings["seed"]),
        read_rows(split).query("split == 'train'").id,
    )
    chosen = rng.permutation(ids.to_numpy(str))[: ceil(settings["share"] * len(ids))]
    entries, rasters = read_rows(catalogue).set_index("id").loc[chosen], settings["rasters"]
    progress = Progress("rasterise turned copies", len(entries), "shapes")

    def shapes() -> Iterator[RasterRow]:
        for entry in entries.itertuples():
            shape = load_entry(entry.path, entry.clutter, formats_of(rasters))
            yield entry.Index, rasterise_shape(shape, Rotation.random(rng=rng).as_matrix(), rasters)
            progress.advance()

    write_store(turned, shapes(), settings["rasters"])


if __name__ == "__main__":
    run_as_command(run)
