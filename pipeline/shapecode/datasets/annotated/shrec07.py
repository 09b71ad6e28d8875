"""SHREC'07's watertight meshes, 20 a class in any pose. Those with even numbers are tested."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shape import AnnotatedShape, sampled
from shapecode.datasets.annotated.uprighting import uprighted
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

CLASS_SIZE = 20


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    root = data / dataset["folder"]
    for category, first in dataset["first_shapes"].items():
        shapes = []
        for number in range(first, first + CLASS_SIZE):
            if (path := root / f"Meshes/{number}.off").exists():
                mesh, split = read_mesh(path), "train" if number % 2 else "test"
                keypoints = dict(enumerate(mesh.vertices[landmark_vertices(root, number)]))
                named = {str(key): point for key, point in keypoints.items()}
                shapes.append(
                    AnnotatedShape(str(number), category, split, *sampled(mesh), named, mesh)
                )
        yield from uprighted(shapes, dataset["templates"].get(category)) if shapes else []


def landmark_vertices(root: Path, number: int) -> Array:
    try:
        return np.loadtxt(path := root / f"Corrs/{number}.vts", int, usecols=0, ndmin=1)
    except (OSError, ValueError) as error:
        raise BadFileError(path, f"each line must start with a vertex ({error})") from None
