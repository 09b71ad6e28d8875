"""The Labeled PSB: 20 unaligned meshes a category, with no split."""

from collections.abc import Iterator
from pathlib import Path

from shapecode.datasets.annotated.shape import AnnotatedShape, sampled
from shapecode.datasets.annotated.uprighting import uprighted
from shapecode.datasets.psb_labels import read_face_parts
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    for folder, template in dataset["templates"].items():
        shapes = []
        for path in find_meshes(data / dataset["folder"] / folder):
            mesh = read_mesh(path)
            labelled = sampled(mesh, read_face_parts(path, mesh))
            shapes.append(
                AnnotatedShape(f"{folder}/{path.stem}", folder.lower(), "", *labelled, mesh=mesh)
            )
        yield from uprighted(shapes, template) if shapes else []
