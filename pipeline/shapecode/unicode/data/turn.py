"""Rasterise some training shapes again, turned at random.

Aligned furniture has few slanting or round surfaces. These copies teach a model to hold them.
"""

from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapecode.representations.reading import rasterise_file
from shapecode.storage.rasters import Shape, write_store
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
    paths = read_rows(catalogue).set_index("id").path[chosen]
    progress = Progress("rasterise turned copies", len(paths), "shapes")

    def shapes() -> Iterator[Shape]:
        for name, path in paths.items():
            rotation = Rotation.random(rng=rng).as_matrix()
            yield (
                name,
                rasterise_file(Path(path), rotation, settings["rasters"], settings["keep_clutter"]),
            )
            progress.advance()

    write_store(turned, shapes(), settings["rasters"])


if __name__ == "__main__":
    run_as_command(run)
