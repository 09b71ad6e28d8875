"""The inner surfaces of a hollow object, such as the marrow cavity of a bone in a CT scan."""

import numpy as np

from shapecode.geometry.geodesics import boundary_edges
from shapecode.geometry.mesh import Mesh, weld
from shapecode.geometry.shading import sightings
from shapecode.geometry.surface import pieces
from shapecode.support.types import Array

LEAST_SHARE = 0.03  # of the area; a mouth or an eye socket has less
GLIMPSES = 2  # through a narrow canal, a spot on the far wall shows from so many directions
NARROW = 3  # the rim of a cavity is shorter than this times the root of its area


def cavity_faces(mesh: Mesh) -> Array:
    """Which faces (F,) line a large space that is closed, or open only through narrow canals.

    A skull's inside is no such space, as it is open in many places.
    """
    triangles, areas = mesh.triangles, mesh.face_areas
    hidden = sightings(triangles.mean(axis=1), triangles)[1].sum(axis=0) <= GLIMPSES
    if areas[hidden].sum() < LEAST_SHARE * mesh.area:
        return np.zeros(len(areas), bool)
    points, numbers = weld(mesh.vertices)
    faces = numbers[mesh.faces]
    piece = pieces(len(points), faces[hidden][:, [0, 1, 1, 2]].reshape(-1, 2))
    owner = piece[faces[:, 0]]
    inside = np.bincount(owner[hidden], areas[hidden], len(points))
    rim = boundary_edges(faces[hidden])
    lengths = np.linalg.norm(points[rim[:, 0]] - points[rim[:, 1]], axis=1)
    opening = np.bincount(piece[rim[:, 0]], lengths, len(points))
    is_cavity = (inside > LEAST_SHARE * mesh.area) & (opening < NARROW * np.sqrt(inside))
    return hidden & is_cavity[owner]
