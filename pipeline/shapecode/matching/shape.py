"""A mesh or a cloud as a matcher gets it, and whether two could be poses of similar bodies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import coarsened
from shapecode.matching.analysis import (
    GeodesicSamples,
    UnmatchableError,
    main_surface,
    surface_geodesics,
)
from shapecode.matching.settings import AnalysisSettings
from shapecode.shape import CloudShape, MeshShape, Shape
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array

# A rim longer than this times √area is a cut. Eye sockets and scanning holes are well under it.
CUT_RIM = 0.35
MIN_POINTS, MOST_POINTS = 500, 40_000
Result = TypeVar("Result")
# A person differs from another by under 0.15, and from a cup, a chair or a table by over 0.3.
MAX_DIFFERENCE = 0.3
LEVELS = np.linspace(0.05, 1, 20)


@dataclass(frozen=True)
class AnalysedShape:
    mesh: Mesh
    outline: GeodesicSamples  # its main surface, with feature points, samples and their distances
    is_part: bool = False  # of the other shape
    # Vertices that must match the other shape's, in order.
    landmarks: Array = field(default_factory=lambda: np.empty(0, int))
    labels: Array | None = None  # of its feature points, if the matcher's row asks for them
    hint: Array | None = None  # a map of its surface's vertices, for Drape to try too
    kept: dict[Any, Any] = field(default_factory=dict)

    @property
    def vertices(self) -> Array:
        return self.mesh.vertices

    @property
    def faces(self) -> Array:
        return self.mesh.faces

    def once(self, work: Callable[["AnalysedShape"], Result]) -> Result:
        """`work(self)`, which is kept for the other pairs that this mesh is in."""
        if work not in self.kept:
            self.kept[work] = work(self)
        return self.kept[work]


def likely_parts(source: GeodesicSamples, target: GeodesicSamples) -> list[str]:
    """Which side may be a part of the other: one that has been cut open. If both have, any may."""
    ours, theirs = (shape.surface.widest_opening > CUT_RIM for shape in (source, target))
    if ours and theirs:
        return ["neither", "source", "target"]
    return ["source" if ours else "target" if theirs else "neither"]


def part_of(source: AnalysedShape, target: AnalysedShape) -> str:
    """Which is a part of the other: "source", "target" or "neither"."""
    return "source" if source.is_part else "target" if target.is_part else "neither"


def analyse_shape(
    shape: Shape, settings: AnalysisSettings, vertices: int | None = None
) -> AnalysedShape:
    """Analyse a mesh or a cloud once, for any number of matches, on about so many `vertices`."""
    try:
        if not isinstance(shape, MeshShape | CloudShape):
            raise UnmatchableError(f"only a mesh or a cloud can be matched, not {shape.kind}")
        mesh = shape.mesh if isinstance(shape, MeshShape) else mesh_cloud(shape)
        surface = coarsened(main_surface(mesh), vertices) if vertices else main_surface(mesh)
        return AnalysedShape(mesh, surface_geodesics(surface, settings))
    except UnmatchableError as error:
        raise (BadFileError(shape.path, str(error)) if shape.path else error) from None


def mesh_cloud(shape: CloudShape) -> Mesh:
    """A mesh on the object's points, whose vertices are all of the cloud's rows, in order."""
    from shapecode.geometry.cloud_mesh import cloud_mesh  # most shapes are meshes

    cloud, kept = shape.given, cast(Array, shape.kept)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(kept))[:MOST_POINTS]
    if (count := len(distinct := np.unique(cloud.rows[rows], axis=0))) < MIN_POINTS:
        raise UnmatchableError(f"{count} points are too few to match; it takes {MIN_POINTS}")
    if np.linalg.matrix_rank(distinct - distinct[0], rtol=1e-5) < 2:
        raise UnmatchableError("its points lie on a line, not on a surface")
    points = np.where(np.isfinite(cloud.rows).all(axis=1, keepdims=True), cloud.rows, distinct[0])
    return cloud_mesh(points.astype(float), rows)


def build_difference(source: GeodesicSamples, target: GeodesicSamples) -> float:
    """How far apart the two distributions of geodesic distance are, relative to their mean."""
    ours, theirs = (
        np.quantile(shape.samples.to(shape.samples), LEVELS) for shape in (source, target)
    )
    return float(2 * np.abs(ours - theirs).sum() / (ours + theirs).sum())


def check_alike(source: GeodesicSamples, target: GeodesicSamples) -> None:
    """Refuse two shapes whose geodesic distances are spread too differently."""
    if (difference := build_difference(source, target)) > MAX_DIFFERENCE:
        raise UnmatchableError(
            f"distances along the two surfaces differ by {difference:.0%}, so they are not poses "
            "of similar bodies"
        )
