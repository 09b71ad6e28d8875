"""Another set's pairs, with Gaussian noise added to every vertex of both meshes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Pair, Specimen, load_benchmark
from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Benchmark:
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for pair in base.evenly_chosen_pairs(dataset["noise_pairs"]):
        for level in dataset["noise_levels"]:
            for name in (pair.source, pair.target):
                clean = base.specimens[name]
                noisy = partial(_noisy, clean, level, [dataset["seed"], *name.encode()])
                specimens[f"{name}~{level}"] = Specimen(
                    noisy, clean.group, clean.origin, landmarks=clean.landmarks, clean=clean.load
                )
            pairs.append(Pair(f"{pair.source}~{level}", f"{pair.target}~{level}", noise=level))
    return Benchmark(specimens, pairs)


def _noisy(clean: Specimen, level: float, seed: list[int]) -> Mesh:
    """`level` is the standard deviation of each coordinate, in mean edge lengths."""
    mesh = clean.load()
    deviation = level * Graph.of_edges(mesh.vertices, mesh.faces).lengths.mean()
    return replace(mesh, vertices=np.random.default_rng(seed).normal(mesh.vertices, deviation))
