"""The generated shapes, each with a JSON file of its parts and keypoints."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shape import AnnotatedShape, sampled
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.storage.records import read_json
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    for category in dataset["categories"]:
        splits = [
            find_meshes(data / category / split)[:most]
            for split, most in sorted(dataset["most"].items())
        ]
        for path in chain(*splits):
            mesh, labels = read_mesh(path), read_json(path.with_suffix(".json"))
            points, parts = sampled(mesh, np.array(labels["face_parts"]))
            name, split = path.relative_to(data).as_posix(), path.parent.name
            yield AnnotatedShape(
                name, category, split, points, parts, labels["keypoints"], mesh
            ).framed(np.eye(3))
