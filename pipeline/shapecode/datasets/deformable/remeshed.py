"""Ren et al.'s remeshed sets. Line k of two shapes' .vts files holds matching 1-based vertices."""

from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Pair, Specimen
from shapecode.datasets.deformable.indices import read_indices
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json


def load(data: Path, dataset: Json) -> Benchmark:
    """The meshes are a range of numbers, or else all in the folder `meshes_in`."""
    folder = data / dataset["folder"]
    meshes = folder / dataset.get("meshes_in", "")
    if "numbers" in dataset:
        first, last = dataset["numbers"]
        names = [dataset["mesh_name"].format(number=number) for number in range(first, last + 1)]
    else:
        names = sorted(path.stem for path in meshes.glob("*.off"))
    specimens = {
        name: Specimen(partial(read_mesh, meshes / f"{name}.off"), dataset["title"])
        for name in names
    }
    pairs = [
        Pair(*ends, known=partial(_known, *(folder / f"corres/{name}.vts" for name in ends)))
        for ends in combinations(names, 2)
    ]
    return Benchmark(specimens, pairs)


def _known(source: Path, target: Path) -> Array:
    ours, theirs = read_indices(source), read_indices(target)
    if len(ours) != len(theirs):
        raise BadFileError(target, f"has {len(theirs)} lines, but {source.name} has {len(ours)}")
    return np.hstack([ours, theirs]) - 1
