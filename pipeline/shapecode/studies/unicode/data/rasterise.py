"""Rasterise one shard of the catalogue, but for the files that the last store already holds."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from shapecode.datasets.catalogue import load_entry
from shapecode.representations import file_modules, path_of
from shapecode.representations.shapes import Rasters, formats_of, rasterise_shape
from shapecode.shape.pose import PoseFinder, stated_pose
from shapecode.shape.tasks import Job
from shapecode.storage.rasters import RasterRow, RasterStore, write_store
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.code_digest import code_digest
from shapecode.support.command import run_as_command
from shapecode.support.digest import value_digest
from shapecode.support.errors import NO_MEMORY, BadFileError
from shapecode.support.memory import keep_freed_memory
from shapecode.support.notes import tell_left_out
from shapecode.support.progress import Progress
from shapecode.support.types import Array, Settings
from shapecode.studies.unicode.data.earlier_rasters import EarlierRasters


def run(
    catalogue: Path,
    shard: int,
    shards: int,
    earlier: list[Path],
    part: Path,
    outcomes: Path,
    settings: Settings,
) -> None:
    """`earlier` is the last run's store and its keys, which may be absent."""
    keep_freed_memory()
    entries, rasters = read_rows(catalogue), settings["rasters"]
    entries = entries[shard * len(entries) // shards : (shard + 1) * len(entries) // shards]
    rasterisers = (f"{path_of(name, 'raster')}:rasterise" for name in rasters)
    code = code_digest(f"{__spec__.name}:rasterise_entry", *rasterisers, *file_modules(rasters))
    recipe = value_digest([settings, code])
    known, rows = EarlierRasters(*earlier), []
    progress = Progress(f"rasterise shard {shard + 1} of {shards}", len(entries), "shapes")

    def shapes() -> Iterator[RasterRow]:
        for entry in entries.itertuples():
            how = recipe, entry.up, entry.front, entry.clutter
            key, cause = (Job((entry.path,), how).content() or b"").hex(), ""
            try:
                pose = stated_pose(entry.up, entry.front)
                yield (
                    entry.id,
                    known.get(key) or rasterise_entry(entry.path, entry.clutter, pose, rasters),
                )
            except BadFileError as error:
                cause = error.cause
            except MemoryError:
                cause = NO_MEMORY
            rows.append((entry.id, key, cause))
            progress.advance()

    write_store(part, shapes(), rasters)
    print(f"{progress.task}: {known.reused} shapes were rasterised before", file=sys.stderr)
    table, store = pd.DataFrame(rows, columns=["id", "key", "cause"]), RasterStore(part)
    contents = dict(zip(store.ids, store.contents(), strict=True))
    write_rows(outcomes, table.assign(content=[contents.get(name, "") for name in table.id]))


def rasterise_entry(
    path: str, clutter: str, pose: PoseFinder, rasters: Rasters
) -> dict[str, Array]:
    """A row of the catalogue in each of `rasters`. Says on stderr what was left out."""
    shape = load_entry(path, clutter, formats_of(rasters))
    tell_left_out(shape.path, shape.left_out)
    return rasterise_shape(shape, pose.poses(shape)[0].rotation, rasters)


if __name__ == "__main__":
    run_as_command(run)
