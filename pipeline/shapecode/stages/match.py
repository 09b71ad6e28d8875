"""Match a set's pairs. Only disguised shapes and predicted labels reach this stage."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.matching.drape.method import drape
from shapecode.matching.drape.proxy import Proxy
from shapecode.matching.files import load_analysis
from shapecode.matching.methods import match, which_is_part
from shapecode.matching.pair import Side
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.progress import Progress
from shapecode.support.types import Settings

KEPT_PROXIES = 20


def run(folder: Path, labels: Path, name: str, method: str, maps: Path, settings: Settings) -> None:
    pairs = read_rows(labels).query("set == @name")
    progress = Progress(f"match {name} by {method}", len(pairs), "pairs")
    arrays: dict[str, Any] = {"method": method}

    @lru_cache(KEPT_PROXIES)
    def proxy(mesh: str) -> Proxy:
        return Proxy.of(load_analysis(folder / f"{mesh}.npz"))

    for index, pair in enumerate(pairs.itertuples()):
        source, target = (
            Side(load_analysis(folder / f"{mesh}.npz"), np.array(words.split()))
            for mesh, words in (
                (pair.source, pair.source_labels),
                (pair.target, pair.target_labels),
            )
        )
        started, part = time.process_time(), which_is_part(source.shape, target.shape)
        if method == "drape":
            found = drape(proxy(pair.source), proxy(pair.target), settings[method], part)
        else:
            found = match(source, target, method, settings, part)
        arrays[f"{index} seconds"] = time.process_time() - started
        arrays[f"{index} confidence"] = np.nan if found.confidence is None else found.confidence
        arrays |= {f"{index} {key}": getattr(found, key) for key in ("anchors", "sparse", "dense")}
        progress.advance()
    np.savez_compressed(maps, **arrays)


if __name__ == "__main__":
    run_as_command(run)
