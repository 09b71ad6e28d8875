"""Another set's pairs, with each source as a bare cloud: its vertices, and no faces or normals."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from shapecode.datasets.deformable import Benchmark, Specimen, load_benchmark
from shapecode.geometry.cloud_mesh import cloud_mesh
from shapecode.geometry.mesh import Mesh
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Benchmark:
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for pair in base.evenly_chosen_pairs(dataset["cloud_pairs"]):
        whole, name = base.specimens[pair.source], f"{pair.source}~cloud"
        specimens[name] = replace(
            whole, load=partial(_rebuilt, whole), clean=whole.load, parts=None
        )
        specimens[pair.target] = replace(base.specimens[pair.target], parts=None)
        pairs.append(pair._replace(source=name))
    return Benchmark(specimens, pairs)


def _rebuilt(whole: Specimen) -> Mesh:
    return cloud_mesh(whole.load().vertices)
