"""A map's geodesic error, as the Princeton benchmark measures it, for each pair of a set."""

from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.deformable import Benchmark, Pair, load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.deformable.layouts import read_indices
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import Surface
from shapecode.matching.anchored import disagreement
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.drc.files import results_of
from shapecode.studies.external import MapFolder
from shapecode.support.errors import ShapecodeError
from shapecode.support.progress import Progress
from shapecode.support.types import Array, Json

DEVELOPMENT_STEP = 3  # every third pair, from the first, was used to develop Drape
KEPT_MESHES = 20
SAMPLES = 1024
THRESHOLDS = np.linspace(0, 0.25, 51)


class GeodesicError:
    """Dijkstra distances along a mesh's edges, over √area, between vertices of its file."""

    def __init__(self, mesh: Mesh) -> None:
        self.surface = Surface.of(mesh)
        self.graph = self.surface.edges
        self.count = len(mesh.vertices)

    @cached_property
    def samples(self) -> Array:
        return self.surface.to_file[self.graph.spread([self.surface.outermost], SAMPLES)]

    @cached_property
    def diameter(self) -> float:
        # The two farthest points are extremities, which farthest-point order finds first.
        return float(self.graph.distances(self.surface.from_file[self.samples[:16]]).max())

    def between(self, first: Array, second: Array) -> Array:
        ends = (self.surface.from_file[end].ravel() for end in np.broadcast_arrays(first, second))
        return self.graph.between(*ends).reshape(np.broadcast(first, second).shape)

    def among(self, vertices: Array) -> Array:
        ours = self.surface.from_file[vertices]
        return self.graph.distances(ours)[:, ours]


def score_maps(
    maps: list[Path],
    scores: Path,
    curves: Path,
    name: str,
    dataset: Json,
    seed: int,
    external: Json,
) -> None:
    """Measure every method's maps of a set against its ground truth.

    `external` has, by title, the folders of maps that others made in the files' own numbering.
    """
    benchmark, published = load_benchmark(dataset), _published_errors(dataset)
    progress = Progress(f"score {name}", len(benchmark.pairs), "pairs")
    rows, shares = [], defaultdict(list)
    others = {title: MapFolder(folder, benchmark.pairs) for title, folder in external.items()}

    @lru_cache(KEPT_MESHES)
    def opened(mesh_name: str) -> tuple[GeodesicError, Array]:
        specimen = benchmark.specimens[mesh_name]
        mesh = (specimen.clean or specimen.load)()
        return GeodesicError(mesh), disguise(mesh, mesh_name, seed)[1]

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
        dense |= {key: one.read(pair, source.count, target.count) for key, one in others.items()}
        if path := benchmark.published_maps.get((pair.source, pair.target)):
            dense["bim"] = read_indices(path)[:, 0]
            if (pair.source, pair.target) in published:
                values.append(("bim", "published", published[pair.source, pair.target]))
        for measure, of_maps in pair_errors(benchmark, pair, source, target, dense).items():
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


def pair_errors(
    benchmark: Benchmark,
    pair: Pair,
    source: GeodesicError,
    target: GeodesicError,
    dense: dict[str, Array],
) -> dict[str, Array]:
    """By measure, an array (maps, points)."""
    counts = source.count, target.count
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


def _published_errors(dataset: Json) -> dict[tuple[str, str], float]:
    path = Path(dataset["data"], dataset.get("published_errors", ""))
    return (
        read_rows(path).set_index(["source", "target"]).mean_error.to_dict()
        if path.is_file()
        else {}
    )


def errors_with_flips(
    target: GeodesicError, predicted: Array, landmarks: Array, mirrored: Array
) -> Array:
    """Errors (maps, landmarks), against the true or the mirrored truth, whichever suits a map."""
    direct, flipped = target.between(predicted, np.stack([landmarks, landmarks[mirrored]])[:, None])
    return np.where((flipped.mean(axis=1) < direct.mean(axis=1))[:, None], flipped, direct)


def isometric_distortion(source: GeodesicError, target: GeodesicError, matches: Array) -> float:
    """The mean of |g(s, s') - g(t, t')|, with each g over its shape's largest distance."""
    ours = source.among(matches[:, 0]) / source.diameter
    theirs = target.among(matches[:, 1]) / target.diameter
    return disagreement(ours, theirs, np.indices(matches.shape)[0])


def cumulative_curve(errors: Array) -> Array:
    """The share of the errors (N,) at or under each of THRESHOLDS."""
    return (errors.reshape(-1, 1) <= THRESHOLDS).mean(axis=0)
