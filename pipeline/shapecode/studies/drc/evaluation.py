"""The Princeton protocol (Kim, Lipman and Funkhouser 2011), and isometric distortion."""

from functools import cached_property

import numpy as np

from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import Surface
from shapecode.matching.pair import disagreement
from shapecode.support.types import Array

SAMPLES = 1024
THRESHOLDS = np.linspace(0, 0.25, 51)


class Ruler:
    """Dijkstra distances along a mesh's edges, over √area, between vertices of its file."""

    def __init__(self, mesh: Mesh) -> None:
        self.surface = Surface.of(mesh)
        self.graph = Graph.of_edges(self.surface.vertices, self.surface.faces)

    @cached_property
    def samples(self) -> Array:
        return self.surface.to_file[self.graph.spread([self.surface.outermost], SAMPLES)]

    @cached_property
    def diameter(self) -> float:
        # The two farthest points are extremities, which farthest-point order finds first.
        return float(self.graph.distances(self.surface.from_file[self.samples[:16]]).max())

    def between(self, first: Array, second: Array) -> Array:
        ends = (self.surface.from_file[end].ravel() for end in np.broadcast_arrays(first, second))
        return self.graph.between(*ends).reshape(np.broadcast(first, second).shape)

    def among(self, vertices: Array) -> Array:
        ours = self.surface.from_file[vertices]
        return np.stack([self.graph.distances([vertex])[0, ours] for vertex in ours])


def errors_with_flips(target: Ruler, predicted: Array, landmarks: Array, mirrored: Array) -> Array:
    """Errors (maps, landmarks), against the true or the mirrored truth, whichever suits a map."""
    direct, flipped = target.between(predicted, np.stack([landmarks, landmarks[mirrored]])[:, None])
    return np.where((flipped.mean(axis=1) < direct.mean(axis=1))[:, None], flipped, direct)


def isometric_distortion(source: Ruler, target: Ruler, matches: Array) -> float:
    """The mean of |g(s, s') - g(t, t')|, with each g over its shape's largest distance."""
    ours = source.among(matches[:, 0]) / source.diameter
    theirs = target.among(matches[:, 1]) / target.diameter
    return disagreement(ours, theirs, np.indices(matches.shape)[0])


def cumulative_curve(errors: Array) -> Array:
    return (errors.reshape(-1, 1) <= THRESHOLDS).mean(axis=0)
