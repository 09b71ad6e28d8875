"""One class of SHREC'07. Each mesh is matched to the next two, and scored at its landmarks."""

from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shrec07 import CLASS_SIZE, landmark_vertices
from shapecode.datasets.deformable import Benchmark, Pair, Specimen
from shapecode.io.meshes import read_mesh
from shapecode.support.types import Array, Json

PARTNERS = 2


def load(data: Path, dataset: Json) -> Benchmark:
    root, numbers = data / dataset["folder"], range(dataset["first"], dataset["first"] + CLASS_SIZE)
    specimens = {
        str(number): Specimen(partial(read_mesh, root / f"Meshes/{number}.off"), dataset["title"])
        for number in numbers
    }
    ends = [
        (number, numbers[(at + step) % CLASS_SIZE])
        for step in range(1, PARTNERS + 1)
        for at, number in enumerate(numbers)
    ]
    pairs = [Pair(str(a), str(b), known=partial(_known, root, a, b)) for a, b in ends]
    return Benchmark(specimens, pairs)


def _known(root: Path, source: int, target: int) -> Array:
    return np.c_[landmark_vertices(root, source), landmark_vertices(root, target)]
