"""A few random queries and their nearest test shapes in another representation, for the figure."""

from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.metrics.ranking import by_distance
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings

QUERIES, RESULTS = 6, 7


def run(codes: Path, rasters: Path, examples: Path, settings: Settings) -> None:
    test, store, names = (
        read_codes(codes).of_split("test"),
        RasterStore(rasters),
        settings["representations"],
    )
    queries = test.random_examples(QUERIES, settings["seed"] + 1)
    arrays: dict[str, Any] = {"count": len(queries)}
    directions = list(permutations(names, 2)) or [(names[0], names[0])]
    for row, query in enumerate(queries):
        asked, searched = directions[row % len(directions)]
        results = by_distance(test.means[asked][[query]], test.means[searched])[0][0][:RESULTS]
        arrays |= {
            f"{row} names": [asked, searched],
            f"{row} query": store.read(asked, store.rows_of(test.ids[[query]]))[0],
            f"{row} results": store.read(searched, store.rows_of(test.ids[results])),
            f"{row} labels": test.labels[[query, *results]],
            f"{row} same": results == query,
        }
    np.savez_compressed(examples, **arrays)


if __name__ == "__main__":
    run_as_command(run)
