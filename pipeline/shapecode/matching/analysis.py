"""All that is worked out once for a mesh, whatever it is matched to. DRC's step 1 is here."""

from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from shapecode.geometry.cavities import cavity_faces
from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.spectrum import eigenpairs, heat_kernel_signature
from shapecode.geometry.surface import Surface
from shapecode.matching.settings import AnalysisSettings
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array

MIN_VERTICES = 50
MIN_KEPT_SHARE, WHOLE_SHARE, SKIN_GAIN = 0.7, 0.95, 0.03
# The most remote point over the least, by summed distance: 1 for a ball, near 2 for a person.
MIN_PROTRUSION = 1.15
MIN_FEATURES, MAX_FEATURES, MAX_SAMPLES = 4, 12, 400
MAX_PAPERS_FEATURES = 24
EIGENPAIRS = 100
TIMES = np.geomspace(0.004, 0.5, 16)  # on a surface of unit area
SIGNATURE_COLUMNS = [f"heat{index}" for index in range(len(TIMES))]


class UnmatchableError(ShapecodeError):
    """No sensible map exists. The message says why."""


class Points(NamedTuple):
    """Vertices (N,) of a surface, and their geodesic distances (N, V) to all its vertices."""

    vertices: Array
    distances: Array

    def to(self, others: "Points") -> Array:
        return self.distances[:, others.vertices].astype(float)

    def pick(self, rows: Array | slice) -> "Points":
        return Points(self.vertices[rows], self.distances[rows])


@dataclass(frozen=True)
class GeodesicSamples:
    """The part of an analysis that needs no spectrum, which is its slow part."""

    surface: Surface
    features: Points  # the core, then the extremities
    samples: Points  # in farthest-point order, so the first few are evenly spread too
    gaps: Array  # each sample's distance from those before it

    @property
    def features_in_file(self) -> Array:
        return self.surface.to_file[self.features.vertices]


@dataclass(frozen=True)
class Analysis(GeodesicSamples):
    heat: Array  # (V, times): the logarithm of the heat kernel signature

    @property
    def signatures(self) -> Array:
        return self.heat[self.features.vertices].astype(float)


def analyse(mesh: Mesh, settings: AnalysisSettings) -> Analysis:
    """A mesh's geodesic samples and its heat kernel signatures."""
    return with_heat(sample_geodesics(mesh, settings))


def sample_geodesics(mesh: Mesh, settings: AnalysisSettings) -> GeodesicSamples:
    """A mesh's main surface, its feature points and samples, and their distances."""
    return surface_geodesics(main_surface(mesh), settings)


def surface_geodesics(surface: Surface, settings: AnalysisSettings) -> GeodesicSamples:
    """A surface's feature points and samples, and their distances."""
    _check(surface)
    graph = Graph.with_shortcuts(surface.vertices, surface.faces)
    radius = settings.sample_radius / np.sqrt(np.pi)
    spread = takewhile(lambda point: point[1] >= radius, graph.farthest_points(surface.outermost))
    vertices, gaps = map(np.array, zip(*islice(spread, MAX_SAMPLES), strict=True))
    samples = _points(graph, vertices)
    remoteness = samples.distances.sum(axis=0, dtype=float)
    if remoteness.max() < MIN_PROTRUSION * remoteness.min():
        raise UnmatchableError("nothing protrudes from it, so every point looks like every other")
    core = int(remoteness.argmin())
    features = _points(graph, detect_features(graph, core, settings.feature_spacing))
    return GeodesicSamples(surface, features, samples, gaps)


def main_surface(mesh: Mesh) -> Surface:
    """The largest piece without its cavities, or a skin over all pieces if that takes in more."""
    mesh = mesh.with_faces(~inner) if (inner := cavity_faces(mesh)).any() else mesh
    surface = Surface.of(mesh)
    if surface.kept_share < WHOLE_SHARE:
        from shapecode.geometry.cloud_mesh import outer_skin  # most meshes need none

        if (skin := Surface.of(outer_skin(mesh))).kept_share > surface.kept_share + SKIN_GAIN:
            return skin.standing_for(mesh)
    return surface


def with_heat(shape: GeodesicSamples) -> Analysis:
    """The same, with the heat kernel signature of every vertex."""
    spectrum = eigenpairs(shape.surface.vertices, shape.surface.faces, EIGENPAIRS)
    heat = np.log(heat_kernel_signature(*spectrum, TIMES)).astype(np.float16)
    return Analysis(shape.surface, shape.features, shape.samples, shape.gaps, heat)


def with_papers_features(shape: Analysis) -> Analysis:
    """By the paper's own rule, which stops at half the mean distance to the core."""
    graph, from_core = (
        Graph.with_shortcuts(shape.surface.vertices, shape.surface.faces),
        shape.features.distances[0],
    )
    spacing = 0.5 * from_core.mean(dtype=float) / float(from_core.max())
    found = detect_features(graph, int(shape.features.vertices[0]), spacing, MAX_PAPERS_FEATURES)
    return replace(shape, features=_points(graph, found))


def detect_features(graph: Graph, core: int, spacing: float, most: int = MAX_FEATURES) -> Array:
    """Farthest points from the core, until one is nearer than `spacing` times the first."""
    vertices, gaps = map(np.array, zip(*islice(graph.farthest_points(core), most), strict=True))
    return vertices[: max((gaps >= spacing * gaps[1]).sum(), MIN_FEATURES)]


def _points(graph: Graph, vertices: Array) -> Points:
    # Half precision is ten times finer than the paths themselves are.
    return Points(vertices, graph.distances(vertices, np.float16))


def _check(surface: Surface) -> None:
    if surface.kept_share < MIN_KEPT_SHARE:
        raise UnmatchableError(
            f"the shape is in separate pieces, the largest with {surface.kept_share:.0%} of the "
            "area, so distances along it are undefined; join them, or keep one"
        )
    if len(surface.vertices) < MIN_VERTICES:
        raise UnmatchableError(
            f"{len(surface.vertices)} vertices are too few to find features; subdivide the mesh "
            f"to at least {MIN_VERTICES}"
        )
