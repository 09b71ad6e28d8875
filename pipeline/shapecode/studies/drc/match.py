"""Match a set's pairs. Only disguised shapes and predicted labels reach this stage."""

import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.studies.drc.analyses import load_analysis
from shapecode.matching.running import run_matcher
from shapecode.matching.shape import AnalysedShape, which_is_part
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.progress import Progress
from shapecode.support.types import Settings

KEPT_SHAPES = 20


def run(folder: Path, pairs: Path, name: str, method: str, maps: Path, settings: Settings) -> None:
    """`pairs` has the feature points' labels too, if the method needs them."""
    listed = read_rows(pairs).query("set == @name").to_dict("records")
    progress = Progress(f"match {name} by {method}", len(listed), "pairs")
    arrays: dict[str, Any] = {"method": method}
    opened = lru_cache(KEPT_SHAPES)(
        lambda mesh: AnalysedShape(*load_analysis(folder / f"{mesh}.npz"))
    )

    def side(pair: Settings, end: str) -> AnalysedShape:
        words = pair.get(f"{end}_labels")
        return replace(opened(pair[end]), labels=words and np.array(words.split()))

    for index, pair in enumerate(listed):
        source, target = side(pair, "source"), side(pair, "target")
        started, part = time.process_time(), which_is_part(source.outline, target.outline)
        found = run_matcher(settings["module"], source, target, part, settings["own"])
        arrays[f"{index} seconds"] = time.process_time() - started
        arrays[f"{index} confidence"] = np.nan if found.confidence is None else found.confidence
        arrays |= {f"{index} {key}": getattr(found, key) for key in ("anchors", "sparse", "dense")}
        progress.advance()
    np.savez_compressed(maps, **arrays)


if __name__ == "__main__":
    run_as_command(run)
