"""Examples of the added representations, for the shapes that teach and test their encoders."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from shapecode.datasets.catalogue import load_entry
from shapecode.geometry.frame import to_frame
from shapecode.representations import ADDED, rasterise_mesh
from shapecode.representations.shapes import Rasters, formats_of
from shapecode.shape.pose import stated_pose
from shapecode.storage.rasters import RasterRow, write_store
from shapecode.storage.records import read_rows
from shapecode.support.progress import Progress

MOST = {"train": 12_000, "test": 1000}


def rasterise_added(catalogue: Path, split: Path, examples: Path, settings: Rasters) -> None:
    """Write the examples of some training and test shapes. `settings` are the study's rasters."""
    shuffled = read_rows(split).sample(frac=1, random_state=0)
    ids = pd.concat(shuffled.id[shuffled.split == name][:most] for name, most in MOST.items())
    entries = read_rows(catalogue).set_index("id").loc[ids]
    progress = Progress("rasterise depth views", len(entries), "shapes")

    def shapes() -> Iterator[RasterRow]:
        for entry in entries.itertuples():
            shape = load_entry(entry.path, entry.clutter, formats_of(settings))
            if shape.has_surface:
                rotation = stated_pose(entry.up, entry.front).poses(shape)[0].rotation
                yield entry.Index, rasterise_mesh(to_frame(shape.surface, rotation), ADDED)
            progress.advance()

    write_store(examples, shapes(), ADDED)
