"""Join the shards into one store, and list the shapes that were refused."""

from itertools import chain
from pathlib import Path

from shapecode.storage.rasters import RasterStore, write_store
from shapecode.storage.records import read_all, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(
    parts: list[Path],
    outcomes: list[Path],
    rasters: Path,
    keys: Path,
    rejected: Path,
    settings: Settings,
) -> None:
    write_store(rasters, chain.from_iterable(map(RasterStore, parts)), settings["rasters"])
    rows = read_all(outcomes)
    write_rows(keys, rows[["key", "content"]])
    write_rows(rejected, rows[rows.cause != ""][["id", "cause"]])


if __name__ == "__main__":
    run_as_command(run)
