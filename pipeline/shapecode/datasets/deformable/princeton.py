"""The layout of Kim, Lipman and Funkhouser's benchmark. Poses of a class share their numbering."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import Benchmark, Landmarks, Pair, Specimen
from shapecode.datasets.deformable.indices import read_indices
from shapecode.datasets.deformable.parts import nearest_parts, part_named
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Benchmark:
    folder, query = data / dataset["folder"], data / dataset["pairs_file"]
    words = query.read_text(encoding="utf-8-sig").split()
    if not words or len(words) % 6 or not all(number.isdecimal() for number in words[2::3]):
        raise BadFileError(query, "each pair must be six lines: set, class and pose number, twice")
    landmarks = {group: _landmarks(folder / "Corrs", group) for group in dict.fromkeys(words[1::3])}
    names, specimens = [], {}
    for group, number in zip(words[1::3], words[2::3], strict=True):
        name = dataset["mesh_name"].format(group=group, number=int(number))
        marks = landmarks[group]
        names.append(name)
        specimens[name] = Specimen(
            load=partial(read_mesh, _mesh_file(folder / "Meshes", name)),
            group=dataset.get("group", group),
            origin=name,
            parts=partial(nearest_parts, landmarks=marks.vertices, parts=marks.parts),
            landmarks=marks,
        )
    pairs = list(zip(names[::2], names[1::2], strict=True))
    maps = {}
    if "published_maps" in dataset:
        maps = {
            pair: data / dataset["published_maps"] / "{}_{}.map".format(*pair) for pair in pairs
        }
    complete = all(path.exists() for path in maps.values())
    return Benchmark(specimens, [Pair(*pair) for pair in pairs], maps if complete else {})


def _mesh_file(folder: Path, name: str) -> Path:
    """The benchmark's OFF, or else the file as SCAPE's or TOSCA's own makers give it."""
    files = [folder / f"{name}{suffix}" for suffix in (".off", ".ply", ".vert")]
    return next(filter(Path.exists, files), files[0])


def _landmarks(folder: Path, group: str) -> Landmarks:
    vertices = read_indices(folder / f"{group}.pid")[:, 0]
    # Names go by their order, as one of the benchmark's files misnumbers them.
    names = re.findall(
        r"^\s*\d+\s*:(.*)", (folder / f"{group}.info").read_text("utf-8"), re.MULTILINE
    )
    if len(names) != len(vertices):
        raise BadFileError(
            folder / f"{group}.info", f"{len(names)} names for {len(vertices)} landmarks"
        )
    mirrored = np.arange(len(vertices))
    for line in (folder / f"{group}.sym.info").read_text("utf-8").splitlines():
        twins = [int(word) for word in line.split()]
        mirrored[twins] = twins[::-1]
    return Landmarks(vertices, np.array([part_named(name) for name in names]), mirrored)
