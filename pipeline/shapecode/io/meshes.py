"""Read a mesh file of any supported format, or say why not."""

from pathlib import Path

from shapecode.geometry.mesh import Mesh
from shapecode.io import collada, gltf, obj, off, ply, step, stl, three_mf, vert_tri, vtk
from shapecode.io.gltf import buffer_files
from shapecode.io.polygons import Polygons
from shapecode.io.reading import reading
from shapecode.io.slicers import file_and_plate
from shapecode.io.validation import validated

PARSERS = {
    ".off": off.parse,
    ".obj": obj.parse,
    ".ply": ply.parse,
    ".stl": stl.parse,
    ".gltf": gltf.parse,
    ".glb": gltf.parse,
    ".dae": collada.parse,
    ".3mf": three_mf.parse,
    ".step": step.parse,
    ".stp": step.parse,
    ".vtk": vtk.parse,
    ".vtp": vtk.parse,
    ".vtu": vtk.parse,
    ".vert": vert_tri.parse,
}
COMPANIONS = {".gltf": buffer_files, ".glb": buffer_files, ".vert": vert_tri.companions}


def read_mesh(path: Path) -> Mesh:
    """The file's validated mesh, or a BadFileError."""
    with reading(path, PARSERS):
        return validated(parse_polygons(path))


def parse_polygons(path: Path) -> Polygons:
    """The file's polygons as they stand, by the parser for its suffix."""
    return PARSERS[file_and_plate(path)[0].suffix.lower()](path)


def files_of(mesh: Path) -> list[Path]:
    """A mesh's file, and those beside it that hold part of its geometry."""
    mesh = file_and_plate(mesh)[0]
    companions = COMPANIONS.get(mesh.suffix.lower())
    return [mesh, *companions(mesh)] if companions and mesh.is_file() else [mesh]
