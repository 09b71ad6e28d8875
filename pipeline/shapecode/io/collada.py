"""COLLADA, through pycollada: the scene's polygons, placed by their nodes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.io.polygons import FormatError, Polygons

# Y_UP is the default, which many programs write whichever way the shape stands.
UP = {"X_UP": "x", "Z_UP": "z"}


def parse(path: Path) -> Polygons:
    """The polygons of the file's scene."""
    from collada import Collada
    from collada.common import DaeBrokenRefError, DaeError, DaeUnsupportedError

    try:
        with path.open("rb") as file:
            # A missing texture or an unknown effect does not change the shape.
            document = Collada(file, ignore=[DaeBrokenRefError, DaeUnsupportedError])
        if lost := _lost_geometry(document):
            raise FormatError(f"its geometry {lost!r} cannot be read")
        return Polygons.joined(_pieces(document))._replace(up=UP.get(document.assetInfo.upaxis))
    except (DaeError, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise FormatError(f"malformed COLLADA ({error})") from None


def _lost_geometry(document: Any) -> str | None:
    """pycollada drops a mesh that has a fault of the kinds that it was told to ignore."""
    for node in document.xmlnode.iter(document.tag("geometry")):
        if (
            node.find(document.tag("mesh")) is not None
            and node.get("id") not in document.geometries
        ):
            return str(node.get("id"))
    return None


def _pieces(document: Any) -> Iterator[Polygons]:
    """A skinned mesh is taken in its bind pose."""
    scene, bound = document.scene or next(iter(document.scenes), None), []
    if scene is not None:
        skins = scene.objects("controller")
        bound = [*scene.objects("geometry"), *(one.geometry for one in skins)]
    for geometry in bound or (one.bind(np.eye(4), {}) for one in document.geometries):
        by_source: dict[int, list[Any]] = {}  # each material's faces use one list of positions
        for primitive in geometry.primitives():
            if len(primitive) and not hasattr(primitive, "nlines"):
                by_source.setdefault(id(primitive.original.vertex), []).append(primitive)
        for sharing in by_source.values():
            corners = np.concatenate([one.vertex_index.ravel() for one in sharing])
            sizes = np.concatenate([getattr(one, "vcounts", [3] * len(one)) for one in sharing])
            yield Polygons(np.asarray(sharing[0].vertex, float), corners, sizes.astype(np.int64))
