"""A mesh file, with what it holds besides geometry. No vertex is renumbered."""

from functools import cached_property
from pathlib import Path

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.io.meshes import PARSERS, parse_polygons
from shapecode.io.polygons import FormatError, Texture
from shapecode.io.reading import reading
from shapecode.io.validation import validated
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array


class MeshFile:
    def __init__(self, path: Path) -> None:
        with reading(path, PARSERS):
            self.path, self.polygons = path, parse_polygons(path)

    @cached_property
    def mesh(self) -> Mesh:
        """Colours alone can be read from a cloud too."""
        with reading(self.path, PARSERS):
            return validated(self.polygons)

    def colours(self) -> Array:
        """(V, 3) bytes. A file may count to 1, to 255 or to 65,535."""
        colours = self.polygons.colours()
        if colours is None or not np.isfinite(colours).all():
            cause = "no colour for every vertex; they are read from PLY, OBJ and COFF"
            raise BadFileError(self.path, cause)
        top = 1 if colours.max() <= 1 else 255 if colours.max() <= 255 else 65535
        return (255.0 * colours / top).round().clip(0, 255).astype(np.uint8)

    def texture(self) -> Texture:
        """For each of the mesh's triangles."""
        try:
            whole = self.polygons.texture()
        except FormatError:
            whole = None
        if whole is None or not np.isfinite(whole.corners).all():
            cause = "no texture coordinates for every face; they are read from OBJ"
            raise BadFileError(self.path, cause)
        # A triangle's corner is the corner of its polygon that has the same vertex.
        polygons, mesh, count = self.polygons, self.mesh, len(self.mesh.vertices)
        keys = np.repeat(np.arange(len(polygons.sizes)), polygons.sizes) * count + polygons.corners
        order = keys.argsort(kind="stable")
        at = order[keys[order].searchsorted(mesh.source_faces[:, None] * count + mesh.faces)]
        return Texture(whole.corners[at], whole.materials[mesh.source_faces], whole.libraries)
