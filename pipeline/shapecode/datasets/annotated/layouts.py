"""Sets with parts or keypoints. The function `read_LAYOUT` loads those laid out so."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from shapecode.datasets import of_categories
from shapecode.datasets.annotated.shape import (
    POINTS,
    UNLABELLED,
    AnnotatedShape,
    resampled,
    sampled,
)
from shapecode.datasets.annotated.uprighting import uprighted
from shapecode.datasets.catalogue import load_entry
from shapecode.datasets.label_files import (
    label_file,
    parts_beside,
    read_keypoints,
    read_parts,
    read_point_parts,
)
from shapecode.datasets.selection import UNNAMED
from shapecode.geometry.frame import ANY, AXES, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.io.clouds.rows import read_point_rows
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.shape import MeshShape, Shape
from shapecode.storage.records import read_json
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

# Heads train for a fixed number of steps, so validation shapes train too, as is usual on this set.
SPLITS = {"train": "train", "val": "train", "test": "test"}
CLASS_SIZE = 20


def read_generated(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """The generated shapes, each with a JSON file of its parts and keypoints."""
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


def read_labeled_psb(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """The Labeled PSB: 20 unaligned meshes a category, with no split."""
    for folder, template in part_folders(data, dataset).items():
        shapes = []
        for path in find_meshes(data / dataset["folder"] / folder):
            mesh = read_mesh(path)
            labelled = sampled(mesh, parts_beside(path, mesh))
            shapes.append(
                AnnotatedShape(f"{folder}/{path.stem}", folder.lower(), "", *labelled, mesh=mesh)
            )
        if dataset.get("up") in AXES:
            rotation = upright_rotation(dataset["up"], dataset.get("front"))
            yield from (shape.framed(rotation) for shape in shapes)
        elif shapes:
            yield from uprighted(shapes, template)


def part_folders(data: Path, dataset: Json) -> dict[str, str | None]:
    """The folders of a set that is laid out as the Labeled PSB is, each with its template."""
    found = (path.name for path in sorted((data / dataset["folder"]).glob("[!._]*/")))
    templates = dataset.get("templates") or dict.fromkeys(found)
    return {name: templates[name] for name in of_categories(templates, dataset, str)}


def read_shapenetpart(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """ShapeNetPart: clouds whose rows are xyz, a normal and a part number."""
    root, rotation = data / dataset["folder"], upright_rotation(dataset["up"], dataset["front"])
    words = (root / "synsetoffset2category.txt").read_text(encoding="utf-8-sig").lower().split()
    categories = dict(zip(words[1::2], words[::2], strict=True))
    for listed, split in SPLITS.items():
        for entry in sorted(read_json(root / f"train_test_split/shuffled_{listed}_file_list.json")):
            synset, model = entry.split("/")[-2:]
            rows = read_point_rows(root / synset / f"{model}.txt")
            rows = rows[resampled(len(rows))]
            parts = np.char.mod("part %02d", rows[:, -1])
            shape = AnnotatedShape(
                f"{synset}/{model}", categories[synset], split, rows[:, :3], parts, model=model
            )
            yield shape.framed(rotation).with_shapenet_mesh(data / dataset["meshes"], synset)


def read_keypointnet(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """KeypointNet: clouds with numbered keypoints. Every shape whose cloud is present is tested."""
    root, rotation = data / dataset["folder"], upright_rotation(dataset["up"], dataset["front"])
    for category in dataset["trained_on"]:
        annotations = root / f"annotations/{category}.json"
        for entry in read_json(annotations) if annotations.exists() else []:
            synset, model = entry["class_id"], entry["model_id"]
            if (path := root / "pcds" / synset / f"{model}.pcd").exists():
                cloud = read_point_rows(path)
                labelled = cloud[resampled(len(cloud))], np.full(POINTS, UNLABELLED)
                keypoints = {
                    str(point["semantic_id"]): point["xyz"] for point in entry["keypoints"]
                }
                shape = AnnotatedShape(
                    f"{synset}/{model}", category, "test", *labelled, keypoints, model=model
                )
                yield shape.framed(rotation).with_shapenet_mesh(data / dataset["meshes"], synset)


def read_shrec07(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """SHREC'07's watertight meshes, 20 a class in any pose. Those with even numbers are tested."""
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
    """The vertices (L,) of the landmarks on SHREC'07's mesh of this number."""
    try:
        return np.loadtxt(path := root / f"Corrs/{number}.vts", int, usecols=0, ndmin=1)
    except (OSError, ValueError) as error:
        raise BadFileError(path, f"each line must start with a vertex ({error})") from None


def read_bhcp(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """BHCP: unaligned meshes, with a line for each keypoint that starts with -1 if it is absent."""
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


def read_own(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    """Those of the user's shapes that have parts or keypoints. They are cross-validated."""
    done, kind, unposed = set(), dataset["labels"], defaultdict(list)
    for entry in dataset["entries"].itertuples():
        path = Path(entry.path)
        # A copy in another fold would give the answer away.
        if entry.content not in done and (file := label_file(path, kind)):
            done.add(entry.content)
            keypoints = read_keypoints(file) if kind == "keypoints" else {}
            points, labels, mesh = _labelled(
                load_entry(path, entry.clutter), path, file if kind == "parts" else None
            )
            shape = AnnotatedShape(
                entry.Index, entry.label or UNNAMED, "", points, labels, keypoints, mesh
            )
            if entry.up == ANY:
                unposed[shape.category].append(shape)
            else:
                yield shape.framed(upright_rotation(entry.up, entry.front))
    for shapes in unposed.values():
        yield from uprighted(shapes, None)


def _labelled(shape: Shape, path: Path, parts: Path | None) -> tuple[Array, Array, Mesh | None]:
    """Points of the object, their parts, and its mesh if it has one."""
    if isinstance(shape, MeshShape):
        return *sampled(
            shape.mesh, read_parts(path, parts, shape.uncut) if parts else None
        ), shape.mesh
    if shape.cloud is None or shape.kept is None:
        raise shape.refusal("only a mesh or a cloud can have parts or keypoints")
    rows = np.flatnonzero(shape.kept)[resampled(int(shape.kept.sum()))]
    labels = (
        read_point_parts(parts, len(shape.vertices))[rows] if parts else [UNLABELLED] * len(rows)
    )
    return shape.vertices[rows].astype(float), np.array(labels), None
