"""From a file, a folder of views, an array or a trimesh object to a `Shape`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from shapecode.geometry.clutter.meshes import mesh_object
from shapecode.geometry.clutter.specks import grid_object
from shapecode.geometry.downsampling import occupied
from shapecode.geometry.mesh import Mesh
from shapecode.io import finding, pictures, shapes
from shapecode.io.arrays import Binvox, points_in, read_npy
from shapecode.io.polygons import FormatError, Polygons
from shapecode.io.reading import reading
from shapecode.io.rows import whole_numbers
from shapecode.io.shapes import Cloud
from shapecode.io.slicers import file_and_plate
from shapecode.shape import LOST, CloudShape, GridShape, MeshShape, PictureShape, Shape
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.types import Array

MOST_PICTURES = 24


class HasVertices(Protocol):
    @property
    def vertices(self) -> ArrayLike: ...


PathLike = str | os.PathLike[str]
ShapeLike = PathLike | Sequence[PathLike] | Array | tuple[Array, Array] | HasVertices | Shape


class Reader(Protocol):
    """Reads shapes that come in a user's own representation."""

    @property
    def suffixes(self) -> tuple[str, ...]: ...

    def read(self, given: Path | list[Path] | Array, keep_clutter: bool) -> Shape | None:
        """The shape in a file, in pictures or in an array; None if it is not of this kind."""


class Formats(NamedTuple):
    """What a trained model adds to how shapes are read."""

    view_count: int | None = None  # it takes just so many pictures
    readers: tuple[Reader, ...] = ()

    @property
    def suffixes(self) -> list[str]:
        """Of every file that holds a whole shape."""
        return [*finding.SUFFIXES, *(suffix for one in self.readers for suffix in one.suffixes)]


USUAL_FORMATS = Formats()


def load(given: ShapeLike, keep_clutter: bool = False, formats: Formats = USUAL_FORMATS) -> Shape:
    """Read a shape, and find the object in it unless `keep_clutter` is set.

    `given` is a file, a folder of views, a list of picture files, an array as in an NPY file,
    vertices (V, 3) with faces (F, corners), or a trimesh mesh, cloud or scene. A bad file raises
    BadFileError, and other bad input ShapecodeError.
    """
    if isinstance(given, Shape):
        return given
    if isinstance(given, str | os.PathLike):
        return _from_path(Path(given), keep_clutter, formats)
    if isinstance(given, Sequence) and given and isinstance(given[0], str | os.PathLike):
        return _from_pictures([Path(str(path)) for path in given], formats)
    try:
        with np.errstate(all="ignore"):
            if isinstance(given, Mesh):
                return _from_geometry(given, keep_clutter)
            if polygons := _polygons_in_memory(given):
                return _from_geometry(shapes.mesh_or_cloud(polygons), keep_clutter)
            return _from_array(np.asarray(getattr(given, "vertices", given)), keep_clutter, formats)
    except (FormatError, ValueError, TypeError) as error:
        raise ShapecodeError(f"not a usable shape: {error}") from None


def _from_path(path: Path, keep_clutter: bool, formats: Formats) -> Shape:
    if path.is_dir():
        if not (files := pictures.views_in(path)):
            raise BadFileError(path, "a folder, with no views in it")
        return _from_pictures(files, formats)
    with reading(path, formats.suffixes):
        if file_and_plate(path)[0].suffix.lower() in shapes.SUFFIXES:
            shape = _from_geometry(shapes.parse_shape(path), keep_clutter)
        elif own := _by_readers(path, keep_clutter, formats):
            shape = own
        elif path.suffix.lower() == ".binvox":
            shape = _from_cells(Binvox(path), keep_clutter)
        else:
            shape = _from_array(read_npy(path), keep_clutter, formats)
    return replace(shape, path=path)


def _from_pictures(files: list[Path], formats: Formats) -> Shape:
    folder, count = files[0].parent, formats.view_count
    if own := _by_readers(files, True, formats):
        return replace(own, path=folder)
    if count and len(files) != count:
        raise BadFileError(
            folder, f"{len(files)} images, but the model takes a shape as {count} views"
        )
    used = files if count else files[:: -(-len(files) // MOST_PICTURES)]
    return PictureShape(list(map(pictures.read_picture, used)), used, path=folder)


def _from_geometry(geometry: Mesh | Cloud, keep_clutter: bool) -> Shape:
    if isinstance(geometry, Cloud):
        return CloudShape.of(geometry, keep_clutter, keep_zeros=keep_clutter)
    mesh, kept, left_out = (geometry, None, {}) if keep_clutter else mesh_object(geometry)
    lost = {LOST: geometry.lost_faces} if geometry.lost_faces else {}
    return MeshShape(mesh, geometry, kept=kept, left_out=left_out | lost)


def _from_array(array: Array, keep_clutter: bool, formats: Formats) -> Shape:
    if array.dtype.kind not in "biuf" or not array.size:
        raise FormatError("it is empty, or holds something other than numbers")
    if own := _by_readers(array, keep_clutter, formats):
        return own
    if (rows := points_in(array)) is not None:
        return _from_geometry(Cloud(rows), keep_clutter)
    cube = array.squeeze() if array.ndim > 3 else array
    if cube.ndim != 3:
        forms = "points (N, 3) or views (V, S, S) or voxels (R, R, R)"
        raise FormatError(f"an array of shape {array.shape} is not {forms}")
    kind = "views" if _is_stack_of_views(cube, formats.view_count) else "voxels"
    if not 0 <= cube.min() <= cube.max() <= 255:
        raise FormatError(f"{kind} must lie between 0 and 1, or 0 and 255")
    if kind == "views":
        return PictureShape(list(np.rint(cube * (255 if cube.max() <= 1 else 1)).astype(np.uint8)))
    if cube.shape[2] in (3, 4) and min(cube.shape[:2]) > 16:
        raise FormatError(f"an array of shape {cube.shape} is a picture, not a shape")
    return _from_cells(cube, keep_clutter)


def _is_stack_of_views(cube: Array, view_count: int | None) -> bool:
    """A model's number of views tells a stack from a voxel grid. With no model, shades do."""
    if cube.dtype == bool or not len(cube) < cube.shape[1] == cube.shape[2]:
        return False
    if view_count:
        return len(cube) == view_count
    return 4 * len(cube) <= cube.shape[1] and len(np.unique(cube)) > 2


def _from_cells(cells: Array | Binvox, keep_clutter: bool) -> Shape:
    if not (uncut := occupied(cells)).any():
        raise FormatError("no voxel is occupied")
    grid, _, left_out = (uncut, None, {}) if keep_clutter else grid_object(uncut)
    return GridShape(grid, uncut, left_out=left_out)


def _by_readers(given: Path | list[Path] | Array, keep: bool, formats: Formats) -> Shape | None:
    return next(filter(None, (reader.read(given, keep) for reader in formats.readers)), None)


def _polygons_in_memory(shape: Any) -> Polygons | None:
    """None if it is not a mesh or a scene."""
    if hasattr(shape, "to_mesh"):  # a trimesh scene
        pieces = shape.dump()
        clouds = [piece.vertices for piece in pieces if type(piece).__name__ == "PointCloud"]
        markers = sum(len(piece.vertices) for piece in pieces if hasattr(piece, "faces"))
        if sum(map(len, clouds)) > markers:
            return Polygons.from_points(np.concatenate(clouds))._replace(marker_vertices=markers)
        shape = shape.to_mesh()
    if hasattr(shape, "faces"):
        shape = shape.vertices, shape.faces
    if not (isinstance(shape, tuple) and len(shape) == 2):
        return None
    vertices, faces = np.array(shape[0], float, order="C"), np.asarray(shape[1])
    if vertices.shape[1:] != (3,) or faces.ndim != 2:
        raise FormatError("a mesh is vertices (V, 3) and faces (F, corners)")
    corners = whole_numbers(faces.ravel(), "vertex indices")
    return Polygons(vertices, corners, np.full(len(faces), faces.shape[1]))
