"""A category of the Labeled PSB. It has part labels but no pairs."""

from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Specimen
from shapecode.datasets.deformable.parts import BODY
from shapecode.datasets.psb_labels import read_face_parts
from shapecode.geometry.mesh import Mesh
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.support.types import Array, Json


def load(data: Path, dataset: Json) -> Benchmark:
    specimens = {}
    for path in find_meshes(data / dataset["folder"]):
        parts = partial(_parts, path, dataset["parts"])
        specimens[path.stem] = Specimen(partial(read_mesh, path), dataset["title"], parts=parts)
    return Benchmark(specimens)


def _parts(path: Path, renamed: dict[str, str], mesh: Mesh) -> Array:
    parts = np.full(len(mesh.vertices), BODY, object)
    named = read_face_parts(path, mesh)[mesh.source_faces]
    parts[mesh.faces] = [[renamed.get(name.lower(), BODY)] for name in named]
    return parts
