"""BHCP: unaligned meshes, with a line for each keypoint that starts with -1 if it is absent."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shape import AnnotatedShape, sampled
from shapecode.datasets.annotated.uprighting import uprighted
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    root = data / dataset["folder"]
    for folder in sorted(root.iterdir()):
        category, shapes = folder.name.lower(), []
        for path in find_meshes(folder) if category in dataset["templates"] else []:
            if (truth := root / f"gt/{category}_gt/{path.stem}.txt").exists():
                mesh, name = read_mesh(path), f"{category}/{path.stem}"
                shapes.append(
                    AnnotatedShape(name, category, "test", *sampled(mesh), _keypoints(truth), mesh)
                )
        yield from uprighted(shapes, dataset["templates"][category]) if shapes else []


def _keypoints(path: Path) -> dict[str, Array]:
    lines = [line.split() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    rows = [words for words in lines if words and words[0].upper() != "VALID"]
    try:
        return {
            str(number): np.array(words[-3:], float).reshape(3)
            for number, words in enumerate(rows)
            if float(words[0]) != -1
        }
    except ValueError as error:
        raise BadFileError(path, f"each line must end in a keypoint's xyz ({error})") from None
