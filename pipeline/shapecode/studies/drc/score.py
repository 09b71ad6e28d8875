"""Measure every method's maps of a set against its ground truth."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.deformable import Benchmark, Pair, load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.deformable.indices import read_indices
from shapecode.studies.drc.evaluation import (
    THRESHOLDS,
    Ruler,
    cumulative_curve,
    errors_with_flips,
    isometric_distortion,
)
from shapecode.studies.drc.maps import results_of
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.errors import ShapecodeError
from shapecode.support.progress import Progress
from shapecode.support.types import Array, Settings

DEVELOPMENT_STEP = 3  # every third pair, from the first, was used to develop Drape
KEPT_MESHES = 20


def run(maps: list[Path], scores: Path, curves: Path, settings: Settings) -> None:
    dataset, name = settings["dataset"], settings["name"]
    benchmark, published = load_benchmark(dataset), _published_errors(dataset)
    progress = Progress(f"score {name}", len(benchmark.pairs), "pairs")
    rows, shares = [], defaultdict(list)

    @lru_cache(KEPT_MESHES)
    def opened(mesh_name: str) -> tuple[Ruler, Array]:
        specimen = benchmark.specimens[mesh_name]
        mesh = (specimen.clean or specimen.load)()
        return Ruler(mesh), disguise(mesh, mesh_name, settings["seed"])[1]

    for index, pair in enumerate(benchmark.pairs):
        (source, ours), (target, theirs) = opened(pair.source), opened(pair.target)
        results = results_of(index, maps, ours, theirs)
        dense = {method: result.dense for method, result in results.items()}
        values = [(method, "seconds", result.seconds) for method, result in results.items()]
        values += [
            (method, "confidence", result.confidence)
            for method, result in results.items()
            if not np.isnan(result.confidence)
        ]
        if path := benchmark.published_maps.get((pair.source, pair.target)):
            dense["bim"] = read_indices(path)[:, 0]
            if (pair.source, pair.target) in published:
                values.append(("bim", "published", published[pair.source, pair.target]))
        for measure, of_maps in _errors(benchmark, pair, source, target, dense).items():
            for method, errors in zip(dense, of_maps, strict=True):
                values.append((method, measure, errors.mean()))
                shares[method, measure].append(cumulative_curve(errors))
        if "distortion" in dataset["shows"]:
            values += [
                (method, "distortion", isometric_distortion(source, target, result.sparse))
                for method, result in results.items()
            ]
        split = "rest" if index % DEVELOPMENT_STEP or dataset.get("held_out") else "development"
        rows += [(name, pair.source, pair.target, split, pair.noise, *value) for value in values]
        progress.advance()
    columns = ["set", "source", "target", "split", "noise", "method", "measure", "value"]
    write_rows(scores, rows, columns)
    lines = [
        {
            "set": name,
            "method": method,
            "measure": measure,
            "error": THRESHOLDS,
            "share": np.mean(each, axis=0),
        }
        for (method, measure), each in shares.items()
    ]
    write_rows(curves, pd.concat(map(pd.DataFrame, lines)))


def _errors(
    benchmark: Benchmark, pair: Pair, source: Ruler, target: Ruler, dense: dict[str, Array]
) -> dict[str, Array]:
    """By measure, an array (maps, points)."""
    counts = len(source.surface.from_file), len(target.surface.from_file)
    truth = (
        {} if pair.known else {"ground truth": pair.truth() if pair.truth else np.arange(counts[0])}
    )
    misfit = f"map of {pair.source} to {pair.target} does not fit them"
    for whose, mapped in (truth | dense).items():
        if len(mapped) != counts[0] or mapped.min() < 0 or mapped.max() >= counts[1]:
            raise ShapecodeError(f"the {whose} {misfit}")
    known = (
        pair.known() if pair.known else np.c_[source.samples, truth["ground truth"][source.samples]]
    )
    if known.min() < 0 or (known >= counts).any():
        raise ShapecodeError(f"the ground truth {misfit}")
    predicted = np.stack(list(dense.values()))
    errors = {"error": target.between(predicted[:, known[:, 0]], known[:, 1])}
    if marks := benchmark.specimens[pair.source].landmarks:
        on_target = predicted[:, marks.vertices]
        errors["flips"] = errors_with_flips(target, on_target, marks.vertices, marks.mirrored)
    return errors


def _published_errors(dataset: Settings) -> dict[tuple[str, str], float]:
    path = Path(dataset["data"], dataset.get("published_errors", ""))
    return (
        read_rows(path).set_index(["source", "target"]).mean_error.to_dict()
        if path.is_file()
        else {}
    )


if __name__ == "__main__":
    run_as_command(run)
