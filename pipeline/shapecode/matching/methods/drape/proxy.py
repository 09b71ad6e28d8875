"""All that Drape works out once for a mesh. Past this point, a mesh's size hardly matters."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from shapecode.geometry.arap import Cells, tangent_frames
from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import MIRROR
from shapecode.geometry.surface import Surface, subdivided
from shapecode.matching.analysis import GeodesicSamples
from shapecode.support.types import Array

CELLS, NODES = 2500, 600
LONGEST_EDGE = 0.02


class Proxy(NamedTuple):
    """Cells come in farthest-point order, with DRC's feature points first.

    The first NODES of them are nodes, so the first few nodes are an even sample too.
    """

    shape: GeodesicSamples
    scale: float  # of the cells, against the shape's own surface
    cells: Cells
    cell_of: Array  # each vertex's cell
    distances: Array  # (nodes, cells), along the surface
    bearings: Array  # (nodes, nodes): at the second, the way from the first, as a complex number
    altered: Array | None = None  # its vertices, if it has been reshaped

    @classmethod
    def of(cls, shape: GeodesicSamples) -> "Proxy":
        surface = shape.surface
        vertices, faces = subdivided(surface.vertices, surface.outward, LONGEST_EDGE)
        cell_of = Graph.of_edges(vertices, faces).farthest_cells(shape.features.vertices, CELLS)[1]
        cells = Cells.of_mesh(vertices, faces).merged(cell_of)
        # Noise adds area and shortens mean normals, both by this factor. Undo that.
        smooth = float(np.median(np.linalg.norm(cells.normals, axis=1)).clip(0.1))
        cells = cells._replace(points=cells.points / smooth**0.5, normals=cells.normals / smooth)
        distances = cells.paths.distances(np.arange(NODES), np.float32)
        cell_of = cell_of[: len(surface.vertices)]
        return cls(shape, smooth**-0.5, cells, cell_of, distances, _bearings(cells, distances))

    @property
    def surface(self) -> Surface:
        return self.shape.surface

    @property
    def vertices(self) -> Array:
        return self.scale * self.surface.vertices if self.altered is None else self.altered

    def reshaped(self, cells: Cells, vertices: Array) -> "Proxy":
        """With its cells and vertices elsewhere, and brought back to its area."""
        scale = np.sqrt(self.cells.areas.sum() / cells.areas.sum())
        cells = cells.scaled(scale)
        distances = cells.paths.distances(np.arange(NODES), np.float32)
        bearings = _bearings(cells, distances)
        return self._replace(
            cells=cells, distances=distances, bearings=bearings, altered=scale * vertices
        )

    def mirrored(self) -> "Proxy":
        """Reflected in x. Its `surface` stays as it was."""
        cells = self.cells._replace(
            points=self.cells.points * MIRROR, normals=self.cells.normals * MIRROR
        )
        return self._replace(
            cells=cells, bearings=self.bearings.conj(), altered=self.vertices * MIRROR
        )

    @property
    def nodes(self) -> Cells:
        return self.cells.merged(self.nodes_of_cells())

    def nodes_of_cells(self, count: int = NODES) -> Array:
        """For each cell, the nearest of the first `count` nodes."""
        return self.distances[:count].argmin(axis=0)


def _bearings(cells: Cells, distances: Array) -> Array:
    """Least-squares gradients of the distances, in tangent planes seen from outside."""
    here, there = cells.near
    here, there = here[here < NODES], there[here < NODES]
    plane = tangent_frames((cells.touching @ cells.normals)[:NODES]) @ [1, 1j, 0]
    steps = ((cells.points[there] - cells.points[here]) * plane[here]).sum(axis=1)
    offsets = csr_array((steps, (here, there)), (NODES, len(cells.points)))
    moments = (offsets @ distances.T).T - distances[:, :NODES] * offsets.sum(axis=1)
    size, skew = 1.01 * (abs(offsets) ** 2).sum(axis=1), (offsets**2).sum(axis=1)
    gradients = 2 * (size * moments - skew * moments.conj()) / (size**2 - abs(skew) ** 2 + 1e-20)
    return (gradients / np.maximum(abs(gradients), 1)).astype(np.complex64)
