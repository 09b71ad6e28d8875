"""3MF, through its consortium's lib3mf: the objects of the build, placed as they are printed."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from shapecode.io.polygons import FormatError, Polygons
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.io.slicers import Project, file_and_plate, read_project
from shapecode.support.types import Array

MAX_PLACEMENTS = 100_000


def parse(path: Path) -> Polygons:
    """The triangles that are printed, of the build or of the plate that `path` names."""
    path, plate = file_and_plate(path)
    try:
        import lib3mf
    except ImportError:
        raise FormatError("3MF needs lib3mf, which has no build for this machine") from None
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise FormatError(f"unpacks to more than the limit of {MAX_FILE_BYTES >> 30} GiB")
        model = lib3mf.get_wrapper().CreateModel()
        model.QueryReader("3mf").ReadFromFile(str(path))
        project = read_project(path)
        return Polygons.joined(_pieces(_placed(model, project, plate), project))
    except (BadZipFile, UnicodeError, lib3mf.ELib3MFException) as error:
        raise FormatError(f"malformed 3MF ({error})") from None


def _placed(model: Any, project: Project, plate: int | None) -> list[tuple[Any, Array]]:
    """The build's objects, each with its matrix."""
    if plate is None and (used := sum(map(bool, project.plates))) > 1:
        raise FormatError(f"it has {used} plates; name one by adding #1, #2 and so on to its name")
    if plate is not None and not 0 < plate <= len(project.plates):
        raise FormatError("the file has no such plate")
    items, placed, seen = model.GetBuildItems(), [], Counter[int]()
    while items.MoveNext():
        thing = (item := items.GetCurrent()).GetObjectResource()
        number = thing.GetModelResourceID()
        if plate is None or (number, seen[number]) in project.plates[plate - 1]:
            placed.append((thing, _matrix(item.GetObjectTransform())))
        seen[number] += 1
    return placed


def _pieces(placed: list[tuple[Any, Array]], project: Project) -> Iterator[Polygons]:
    pending = placed[::-1]
    for _ in range(MAX_PLACEMENTS):
        if not pending:
            return
        thing, matrix = pending.pop()
        if thing.IsMeshObject():
            vertices = np.frombuffer(b"".join(thing.GetVertices()), np.float32).reshape(-1, 3)
            faces = np.frombuffer(b"".join(thing.GetTriangleIndices()), np.uint32).reshape(-1, 3)
            printed = np.ones(len(faces), bool)
            for helper in project.helper_faces.get(thing.GetModelResourceID(), []):
                printed[helper] = False
            yield Polygons.from_triangles(vertices @ matrix[:3, :3] + matrix[3, :3], faces[printed])
        elif thing.IsComponentsObject():
            parts = _printed(thing, project.parts.get(thing.GetModelResourceID(), []))[::-1]
            pending += [(p.GetObjectResource(), _matrix(p.GetTransform()) @ matrix) for p in parts]
    raise FormatError(f"more than the limit of {MAX_PLACEMENTS:,} placed objects")


def _printed(thing: Any, listed: list[tuple[int, bool]]) -> list[Any]:
    """One mesh may be both a part and a modifier, so a part's place in the list counts first."""
    printed, by_id = [], dict(listed)
    for at in range(thing.GetComponentCount()):
        number = (part := thing.GetComponent(at)).GetObjectResource().GetModelResourceID()
        is_in_place = at < len(listed) and listed[at][0] == number
        if listed[at][1] if is_in_place else by_id.get(number, True):
            printed.append(part)
    return printed


def _matrix(transform: Any) -> Array:
    """(4, 4), for row vectors."""
    return np.c_[np.array(transform.Fields, float), [0, 0, 0, 1]]
