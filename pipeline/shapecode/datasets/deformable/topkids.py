"""TOPKIDS: poses whose touching parts are fused, each matched to the rest pose."""

from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Pair, Specimen
from shapecode.datasets.deformable.indices import read_indices
from shapecode.datasets.deformable.parts import parts_near_tips
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

REST = "kid00"


def load(data: Path, dataset: Json) -> Benchmark:
    folder = data / dataset["folder"]
    rest_parts = parts_near_tips(read_mesh(folder / f"{REST}.off"), dataset["tips"])

    def specimen(name: str, on_rest: Array | slice) -> Specimen:
        load_mesh = partial(read_mesh, folder / f"{name}.off")
        return Specimen(load_mesh, dataset["title"], parts=lambda _: rest_parts[on_rest])

    specimens, pairs = {REST: specimen(REST, slice(None))}, []
    for path in sorted(folder.glob("kid*_ref.txt")):
        name = path.name.removesuffix("_ref.txt")
        if name != REST:
            specimens[name] = specimen(name, _truth(path))
            pairs.append(Pair(name, REST, partial(_truth, path)))
    return Benchmark(specimens, pairs)


def _truth(path: Path) -> Array:
    vertices, on_rest = read_indices(path, (0, 1)).T - 1
    if not np.array_equal(np.sort(vertices), np.arange(len(vertices))):
        raise BadFileError(path, "does not list every vertex once; use the low-resolution set")
    return on_rest[np.argsort(vertices)]
