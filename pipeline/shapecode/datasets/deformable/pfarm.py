"""PFARM: parts of humans, each matched to one whole template. It is read from its archive."""

import tempfile
import zipfile
from functools import partial
from pathlib import Path

from shapecode.datasets.deformable import Benchmark, Pair, Specimen
from shapecode.datasets.deformable.indices import read_indices
from shapecode.geometry.mesh import Mesh
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json


def load(data: Path, dataset: Json) -> Benchmark:
    try:
        root = zipfile.Path(data / dataset["folder"], "pfarm/")
    except zipfile.BadZipFile as error:
        raise BadFileError(data / dataset["folder"], str(error)) from None
    maps = sorted((path for path in (root / "maps").iterdir() if path.suffix == ".map"), key=str)
    pairs = [Pair(*_ends(path.stem), partial(_truth, path)) for path in maps]
    specimens = {
        # "cut-1--20-michael5" was cut from TOSCA's michael5.
        name: Specimen(partial(_mesh, root / f"shapes/{name}.off"), "human", name.split("-")[-1])
        for pair in pairs
        for name in (pair.source, pair.target)
    }
    return Benchmark(specimens, pairs)


def _ends(stem: str) -> tuple[str, str]:
    source, _, target = stem.rpartition("_")
    return source, target


def _truth(member: zipfile.Path) -> Array:
    return read_indices(member)[:, 0]


def _mesh(member: zipfile.Path) -> Mesh:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, member.name).write_bytes(member.read_bytes())
        return read_mesh(Path(folder, member.name))
