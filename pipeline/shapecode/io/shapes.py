"""A file that holds a mesh or a cloud, whichever it turns out to be."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.geometry.mesh import Mesh, weld
from shapecode.io.clouds import las, pcd, text
from shapecode.io.meshes import PARSERS, parse_polygons
from shapecode.io.polygons import Polygons
from shapecode.io.validation import validated
from shapecode.support.types import Array

TABLE_SUFFIXES = (".pts", ".txt", ".csv", ".tsv", ".asc")  # which often hold other things
CLOUD_PARSERS = {
    **dict.fromkeys((".xyz", ".xyzn", ".xyzrgb", *TABLE_SUFFIXES), text.parse),
    ".pcd": pcd.parse,
    ".las": las.parse,
    ".laz": las.parse,
}
SUFFIXES = (*PARSERS, *CLOUD_PARSERS)
MIN_CLOUD = 32  # fewer vertices with no faces are a broken mesh, or landmarks
MAX_MARKER_VERTICES = 128


class Cloud(NamedTuple):
    rows: Array  # (N, 3), in the file's order
    loose: Array | None = None  # which of them are points, if some are markers or faint
    marker_vertices: int = 0
    faint_splats: int = 0


def parse_shape(path: Path) -> Mesh | Cloud:
    """For a caller that is `reading` the file already."""
    if parse := CLOUD_PARSERS.get(path.suffix.lower()):
        return Cloud(parse(path))
    polygons = parse_polygons(path)
    if not len(polygons.sizes) and path.suffix.lower() == ".ply":
        if (faint := polygons.faint) is None or not faint.any() or faint.all():
            return Cloud(polygons.vertices)
        return Cloud(polygons.vertices, ~faint, faint_splats=int(faint.sum()))
    return mesh_or_cloud(polygons)


def mesh_or_cloud(polygons: Polygons) -> Mesh | Cloud:
    """Photogrammetry tools draw each camera as a small mesh beside the points."""
    if not len(polygons.sizes) and len(polygons.vertices) >= MIN_CLOUD:
        return Cloud(polygons.vertices, None, polygons.marker_vertices)
    mesh = validated(polygons)
    loose = np.ones(len(mesh.vertices), bool)
    loose[polygons.corners] = False
    used = len(loose) - int(loose.sum())
    if len(loose) > max(3 * used, 8 * MIN_CLOUD) and _largest_piece(mesh) <= MAX_MARKER_VERTICES:
        return Cloud(polygons.vertices, loose, used)
    return mesh


def _largest_piece(mesh: Mesh) -> int:
    # SciPy is slow to load, and this is seldom run.
    from shapecode.geometry.surface import pieces_by_faces

    corners, numbers = weld(mesh.triangles.reshape(-1, 3))
    return int(np.bincount(pieces_by_faces(len(corners), numbers.reshape(-1, 3))).max())
