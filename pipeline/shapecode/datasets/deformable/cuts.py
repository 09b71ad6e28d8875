"""Another set's pairs, with each source cut down to a part."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Pair, Specimen, load_benchmark
from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh, triangle_areas
from shapecode.geometry.surface import Surface
from shapecode.support.types import Array, Json

KEPT_AREA = (0.5, 0.85)


def load(data: Path, dataset: Json) -> Benchmark:
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for number, pair in enumerate(base.evenly_chosen_pairs(dataset["cut_pairs"])):
        whole, name, seed = (
            base.specimens[pair.source],
            f"{pair.source}-cut{number}",
            [dataset["seed"], number],
        )
        specimens[name] = Specimen(partial(_part, whole, seed), whole.group, whole.origin)
        specimens[pair.target] = replace(base.specimens[pair.target], parts=None, landmarks=None)
        pairs.append(Pair(name, pair.target, partial(_truth, whole, seed)))
    return Benchmark(specimens, pairs)


def cut(mesh: Mesh, rng: np.random.Generator) -> tuple[Mesh, Array]:
    """The geodesic disc about a random vertex, and its vertices' indices in the whole."""
    surface = Surface.of(mesh)
    graph = Graph.with_shortcuts(surface.vertices, surface.faces)
    distances = graph.distances([int(rng.integers(len(surface.vertices)))])[0]
    order = np.argsort(distances[surface.faces].max(axis=1), kind="stable")
    areas = np.cumsum(triangle_areas(surface.vertices[surface.faces[order]]))
    faces = surface.to_file[surface.faces[order[areas < rng.uniform(*KEPT_AREA)]]]
    kept, corners = np.unique(faces, return_inverse=True)
    return Mesh(mesh.vertices[kept], corners.reshape(-1, 3), np.arange(len(faces))), kept


def _part(whole: Specimen, seed: list[int]) -> Mesh:
    return cut(whole.load(), np.random.default_rng(seed))[0]


def _truth(whole: Specimen, seed: list[int]) -> Array:
    return cut(whole.load(), np.random.default_rng(seed))[1]
