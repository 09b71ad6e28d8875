"""3MF, through its consortium's lib3mf: the objects of the build, placed as they are printed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from shapecode.io.polygons import FormatError, Polygons
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.support.types import Array

MAX_PLACEMENTS = 100_000


def parse(path: Path) -> Polygons:
    """The triangles of every object in the build."""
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
        return Polygons.joined(_pieces(model))
    except (BadZipFile, UnicodeError, lib3mf.ELib3MFException) as error:
        raise FormatError(f"malformed 3MF ({error})") from None


def _pieces(model: Any) -> Iterator[Polygons]:
    items, pending = model.GetBuildItems(), []
    while items.MoveNext():
        item = items.GetCurrent()
        pending.append((item.GetObjectResource(), _matrix(item.GetObjectTransform())))
    pending.reverse()
    for _ in range(MAX_PLACEMENTS):
        if not pending:
            return
        thing, matrix = pending.pop()
        if thing.IsMeshObject():
            vertices = np.frombuffer(b"".join(thing.GetVertices()), np.float32).reshape(-1, 3)
            corners = np.frombuffer(b"".join(thing.GetTriangleIndices()), np.uint32)
            yield Polygons.from_triangles(vertices @ matrix[:3, :3] + matrix[3, :3], corners)
        elif thing.IsComponentsObject():
            parts = map(thing.GetComponent, reversed(range(thing.GetComponentCount())))
            pending += [(p.GetObjectResource(), _matrix(p.GetTransform()) @ matrix) for p in parts]
    raise FormatError(f"more than the limit of {MAX_PLACEMENTS:,} placed objects")


def _matrix(transform: Any) -> Array:
    """(4, 4), for row vectors."""
    return np.c_[np.array(transform.Fields, float), [0, 0, 0, 1]]
