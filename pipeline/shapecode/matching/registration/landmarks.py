"""A template's landmarks: checked against its surface, combined with others', and carried along."""

from itertools import product
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from shapecode.datasets.landmark_files import (
    LPS,
    RAS,
    Landmarks,
    declared_system,
    landmark_file_beside,
    read_landmark_file,
)
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.neighbours import nearest_places
from shapecode.matching.registration.pair import Registration
from shapecode.shape import MeshShape, Shape
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.support.errors import ShapecodeError, input_error
from shapecode.support.files import path_or_none
from shapecode.support.text import name_key
from shapecode.support.types import Array

# From the surface, as shares of its box's diagonal: for any landmark, and for the middle one.
FARTHEST, USUAL = 0.025, 0.006
SCALES = {10: "centimetres", 1000: "metres", 25.4: "inches"}  # millimetres in each
MISTAKES = {
    "the axes x and y were negated, as between LPS and RAS": np.diag([-1.0, -1, 1]),
    "their axes were turned from y up to z up": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "their axes were turned from z up to y up": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "the axes y and z were exchanged": np.eye(3)[[0, 2, 1]],
    **{
        f"the axis {axis} were negated": np.diag(1 - 2 * row)
        for axis, row in zip("xyz", np.eye(3), strict=True)
    },
}
TRIED, MOST_MEASURED = 12, 200  # landmarks: for each explanation, and to name the worst


class SurfaceLandmarks:
    """Each is held as weights on the corners of its nearest triangle."""

    def __init__(self, mesh: Mesh, vertices: Array, places: Array) -> None:
        """`vertices` are the mesh's own, or the same on a specimen."""
        triangles = vertices[mesh.faces]
        faces, nearest = nearest_places(places, triangles)
        first, sides = triangles[faces, 0], triangles[faces, 1:] - triangles[faces, :1]
        along = np.einsum("nk,nkc->nc", nearest - first, np.linalg.pinv(sides))
        self.corners, self.weights = mesh.faces[faces], np.c_[1 - along.sum(axis=1), along]

    def on(self, vertices: Array) -> Array:
        return np.einsum("nc,nck->nk", self.weights, vertices[self.corners])


class Template(NamedTuple):
    shape: Shape
    marks: Landmarks  # in the mesh's coordinates
    as_given: str | None  # the system of their file, if it names one

    @classmethod
    def of(cls, shape: Shape, given: PathLike | ArrayLike) -> "Template":
        """Landmarks from a file, or as an array (N, 3). They must lie on the shape."""
        path, mesh = path_or_none(given), shape.uncut if isinstance(shape, MeshShape) else None
        if mesh is None:
            raise shape.refusal("a template must be a mesh")
        if path:
            marks = read_landmark_file(path, shape.path.stem if shape.path else "")
        elif (
            (places := np.asarray(given, float)).shape[1:] == (3,)
            and len(places)
            and np.isfinite(places).all()
        ):
            marks = Landmarks([str(at + 1) for at in range(len(places))], places)
        else:
            raise ShapecodeError("landmarks are rows of x, y and z")
        if marks.places.shape[1] == 1:
            (rows,) = marks.places.T
            if not np.isin(rows, np.arange(len(mesh.vertices))).all():
                raise input_error(
                    path, f"the template's vertices run from 0 to {len(mesh.vertices) - 1}"
                )
            return cls(shape, marks._replace(places=mesh.vertices[rows.astype(int)]), None)
        # Slicer takes a model that names no system for LPS, but its old versions wrote RAS.
        declared = declared_system(shape.path) if shape.path and marks.system else None
        readings = [marks.in_system(one) for one in ([declared] if declared else [LPS, RAS])]
        for reading in readings:
            if _lie_on(mesh, reading.places):
                return cls(shape, reading, marks.system)
        raise input_error(path, _why_off(mesh, readings[0]))

    def written(self, places: Array, target: Path) -> Landmarks:
        """These places on a target, in the form and the system of the file that was given."""
        system = self.marks.system and (declared_system(target) or self.marks.system)
        return self.marks._replace(places=places, system=system).in_system(self.as_given)

    def in_order_of(self, first: "Template") -> Array:
        """Its places (N, 3), by name if it has the first's names, and else in its own order."""
        ours, theirs = (list(map(name_key, one.marks.names)) for one in (self, first))
        if len(set(ours)) == len(ours) and sorted(ours) == sorted(theirs):
            return self.marks.places[[ours.index(name) for name in theirs]]
        shared = set(ours) & set(theirs)
        if len(ours) != len(theirs) or any(ours.index(one) != theirs.index(one) for one in shared):
            raise self.shape.refusal(
                f"its {len(ours)} landmarks are not the first template's {len(theirs)}"
            )
        return self.marks.places


def read_templates(
    first: Shape,
    landmarks: PathLike | ArrayLike | None,
    also: list[PathLike | tuple[ShapeLike, PathLike | ArrayLike]],
    keep_clutter: bool,
) -> list[Template]:
    """The first and the further templates, or none if there are no landmarks."""
    if landmarks is None and not also:
        return []
    if landmarks is None and not first.path:
        raise ShapecodeError("further templates need the first one's landmarks too")
    templates = [
        Template.of(
            first, landmark_file_beside(cast(Path, first.path)) if landmarks is None else landmarks
        )
    ]
    for one in also:
        shape = load(one[0] if isinstance(one, tuple) else one, keep_clutter)
        other = Template.of(
            shape, one[1] if isinstance(one, tuple) else landmark_file_beside(Path(one))
        )
        templates.append(
            other._replace(marks=other.marks._replace(places=other.in_order_of(templates[0])))
        )
    return templates


def combine_landmarks(
    mesh: Mesh, own: Array, others: list[tuple[Array, Registration]]
) -> SurfaceLandmarks:
    """The median of the template's own and of other templates', carried back onto it.

    Each of the `others` is its landmarks, and the template as it was laid on it.
    """
    carried = [
        SurfaceLandmarks(mesh, laid.vertices, places).on(mesh.vertices) for places, laid in others
    ]
    return SurfaceLandmarks(mesh, mesh.vertices, np.median([own, *carried], axis=0))


def _gaps(mesh: Mesh, places: Array) -> Array:
    """Their distances from the surface, as shares of its box's diagonal."""
    gaps = np.linalg.norm(nearest_places(places, mesh.triangles)[1] - places, axis=1)
    return gaps / np.linalg.norm(np.ptp(mesh.bounds, axis=0))


def _lie_on(mesh: Mesh, places: Array) -> bool:
    margin = FARTHEST * np.linalg.norm(np.ptp(mesh.bounds, axis=0))
    if (np.abs(places - places.clip(*mesh.bounds)) > margin).any():
        return False
    return bool((gaps := _gaps(mesh, places)).max() <= FARTHEST and np.median(gaps) <= USUAL)


def _why_off(mesh: Mesh, marks: Landmarks) -> str:
    units = {"": 1.0}
    for factor, name in SCALES.items():
        units[f"their units were changed from {name} to millimetres (× {factor:g})"] = factor
        units[f"their units were changed from millimetres to {name} (/ {factor:g})"] = 1 / factor
    some = marks.places[:: len(marks.places) // TRIED + 1]
    for (axes, matrix), (scaled, factor) in product(
        [("", np.eye(3)), *MISTAKES.items()], units.items()
    ):
        if (axes or scaled) and _lie_on(mesh, factor * some @ matrix.T):
            how = " and ".join(filter(None, [scaled, axes]))
            return f"these landmarks are not on the template's surface, but would be if {how}"
    gaps = _gaps(mesh, marks.places[:MOST_MEASURED])
    name = marks.names[gaps.argmax()]
    return (
        f"the landmark {name!r} is not on the template's surface, but {gaps.max():.1%} of its "
        "size away; check that the file is this mesh's, with its units and axes"
    )
