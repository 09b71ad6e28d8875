"""Decide which shapes train, validate and test, or stop if too many files were bad."""

import re
from pathlib import Path

from shapecode.datasets.folds import with_folds
from shapecode.datasets.splitting import separate_splits, twin_groups, with_test_split
from shapecode.representations import having
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Settings

MAX_LISTED = 20


def run(
    catalogue: Path,
    rasters: Path,
    rejected: Path,
    copies: list[Path],
    split: Path,
    settings: Settings,
) -> None:
    entries, bad = read_rows(catalogue).set_index("id"), read_rows(rejected)
    if len(bad) / len(entries) > settings["max_bad_share"]:
        listed = [f"{entries.path[row.id]}: {row.cause}" for row in bad[:MAX_LISTED].itertuples()]
        raise ShapecodeError(
            f"{len(bad)} of {len(entries)} shapes are bad, more than classes.max_bad_share "
            f"({100 * settings['max_bad_share']:g}%). {rejected} lists them all.\n  "
            + "\n  ".join(listed)
        )
    store = RasterStore(rasters)
    shapes, seed = entries.loc[store.ids], settings["seed"]
    # Twins are named by the raster that changes least when a shape is saved in another way.
    sampled, judges = having("SAMPLED", store.rasters), having("are_twins", store.rasters)
    names = sorted(store.rasters, key=lambda name: (name in sampled, name not in judges))
    keys = [store.contents([name]) for name in names]
    for path in copies:  # only a user's shapes have this file
        group = dict(read_rows(path)[["id", "group"]].to_numpy())
        # A scan and the model that it is named after should not be tested on each other.
        stems = [re.sub(r"(\.(points|voxels|parts))?\.[^./]*$", "", name) for name in store.ids]
        keys += [[group.get(name, name) for name in store.ids], list(shapes.split + "/" + stems)]
    shapes = shapes.assign(content=twin_groups(keys))
    labels, folded = shapes.label, settings["folded"]
    # With few labels the encoders train without them, so the splits need not spare any class.
    shapes = shapes.assign(label="") if folded else shapes
    if settings["needs_test_split"]:
        shapes = with_test_split(shapes, settings["test_share"], seed)
    shapes = separate_splits(shapes, settings["validation_share"], seed)
    shapes = shapes.assign(label=labels).reset_index()[["id", "label", "split", "content"]]
    write_rows(split, with_folds(shapes, seed) if folded else shapes)


if __name__ == "__main__":
    run_as_command(run)
