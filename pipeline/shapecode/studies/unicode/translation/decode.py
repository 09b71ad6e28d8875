"""Decode a few test shapes, picked at random from different classes, for the figures."""

from pathlib import Path
from typing import Any

import numpy as np

from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.training.frozen import FrozenModel
from shapecode.studies.unicode.translation.blending import blend, cloud_name


def run(model: Path, rasters: Path, codes: Path, examples: Path, settings: Settings) -> None:
    frozen, store = FrozenModel(model, "cpu"), RasterStore(rasters)
    test, names = read_codes(codes).of_split("test"), settings["representations"]
    chosen = test.random_examples(settings["count"], settings["seed"])

    start, end = test.means[names[0]][chosen[:2]]
    shares = np.linspace(0, 1, settings["steps"])[:, None]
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


if __name__ == "__main__":
    run_as_command(run)
