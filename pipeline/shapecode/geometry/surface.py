"""One connected surface out of an untidy mesh, wound outwards and subdivided as needed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree

from shapecode.geometry.geodesics import Graph, boundary_edges
from shapecode.geometry.mesh import MIRROR, Mesh, area_vectors, triangle_areas, used_vertices, weld
from shapecode.support.types import Array

# Rounding in a text file can leave the two sides of a seam this far apart, as a share of √area.
SEAM = 1e-5
MOST_WIGGLE = 1.3  # a rim counts as at most this much longer than a circle round the same area
AGREE, DISAGREE = 1, 2
# Long slivers multiply quickly. Past this many triangles, the rest are left long.
MAX_FACES = 400_000
COARSENING_GAIN = 1.5
DISC_PACKING = 0.7  # random points that keep a distance r apart number this over r², on a unit area


@dataclass(frozen=True)
class Surface:
    """The mesh's largest piece, centred and of unit area."""

    vertices: Array
    faces: Array
    to_file: Array  # for each vertex here, a vertex of the file
    from_file: Array  # for each vertex of the file, the same or else the nearest vertex here
    kept_share: float  # of the mesh's area
    centre: Array  # with `size`, they lead back to the file's coordinates
    size: float

    @classmethod
    def of(cls, mesh: Mesh) -> "Surface":
        points = (mesh.vertices - mesh.bounds.mean(axis=0)) / np.sqrt(mesh.area)
        faces = _sewn(points, mesh.faces)
        areas = triangle_areas(points[faces])
        piece = pieces_by_faces(len(points), faces)[faces[:, 0]]
        kept = piece == np.bincount(piece, areas).argmax()
        to_file, from_file = used_vertices(faces[kept], len(points))
        corners = from_file[faces[kept]]
        if (others := from_file < 0).any():
            from_file[others] = KDTree(points[to_file], balanced_tree=False).query(points[others])[
                1
            ]
        vertices = points[to_file] / np.sqrt(areas[kept].sum())
        share = float(areas[kept].sum() / areas.sum())
        size = float(np.sqrt(mesh.area * areas[kept].sum()))
        faces, centre = corners, mesh.bounds.mean(axis=0)
        return cls(vertices, faces, to_file, from_file, share, centre, size)

    def standing_for(self, mesh: Mesh) -> "Surface":
        """With the way to and from another mesh, which lies where its own file does."""
        used, points = np.unique(mesh.faces), self.from_coordinates(mesh.vertices)
        to_file = used[KDTree(points[used]).query(self.vertices)[1]]
        return replace(self, to_file=to_file, from_file=KDTree(self.vertices).query(points)[1])

    def mirrored(self) -> Self:
        """As if its file had been reflected in x."""
        faces, centre = self.faces[:, ::-1], self.centre * MIRROR
        return replace(self, vertices=self.vertices * MIRROR, faces=faces, centre=centre)

    def from_coordinates(self, points: Array) -> Array:
        return (points - self.centre) / self.size

    @property
    def outermost(self) -> int:
        """A vertex to start from that does not depend on numbering or placement."""
        triangles = self.vertices[self.faces]
        centre = triangle_areas(triangles) @ triangles.mean(axis=1)
        return int(np.linalg.norm(self.vertices - centre, axis=1).argmax())

    @cached_property
    def edges(self) -> Graph:
        return Graph.of_edges(self.vertices, self.faces)

    @cached_property
    def outward(self) -> Array:
        """Its faces, wound outwards."""
        return outward_faces(self.vertices, self.faces)

    @cached_property
    def handles(self) -> int:
        """Its genus, by Euler's formula. Limbs that have fused add to it."""
        rim, count = boundary_edges(self.faces), len(self.vertices)
        rims, edges = len(np.unique(pieces(count, rim)[rim])), len(self.edges.lengths) // 2
        return max(round((2 - rims - (count - edges + len(self.faces))) / 2), 0)

    @cached_property
    def widest_opening(self) -> float:
        """The length of the longest rim. A slit or a crack counts only by what it encloses."""
        if not len(rim := boundary_edges(self.faces)):
            return 0
        edges, count = self.outward[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), len(self.vertices)
        edges = edges[np.isin(np.sort(edges) @ [count, 1], rim @ [count, 1])]
        rims, (starts, ends) = pieces(count, edges)[edges[:, 0]], self.vertices[edges.T]
        lengths, *swept = (
            np.bincount(rims, values, minlength=1)
            for values in (np.linalg.norm(ends - starts, axis=1), *np.cross(starts, ends).T / 2)
        )
        circles = np.sqrt(4 * np.pi * np.linalg.norm(swept, axis=0))
        return float(np.minimum(lengths, MOST_WIGGLE * circles).max())


@dataclass(frozen=True)
class CoarseSurface(Surface):
    """Evenly spread vertices of a finer surface, joined where their cells on it meet."""

    fine: Surface
    cell_of: Array  # for each vertex of the fine surface, the nearest of these along it

    @property
    def outward(self) -> Array:
        return self.faces

    def mirrored(self) -> Self:
        return replace(super().mirrored(), fine=self.fine.mirrored())

    # Thin parts collapse to sheets, so these are better known from the fine surface.
    @property
    def handles(self) -> int:
        return self.fine.handles

    @property
    def widest_opening(self) -> float:
        return self.fine.widest_opening


def coarsened(surface: Surface, count: int) -> Surface:
    """With about `count` vertices, or itself if it has not many more."""
    if len(surface.vertices) <= COARSENING_GAIN * count:
        return surface
    seeds, cell_of = surface.edges.disc_cells(np.sqrt(DISC_PACKING / count))
    faces = cell_of[surface.outward]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    piece = pieces_by_faces(len(seeds), faces)
    faces = faces[piece[faces[:, 0]] == np.bincount(piece).argmax()]
    used, numbers = used_vertices(faces, len(seeds))
    vertices, cell_of = surface.vertices[seeds[used]], numbers[cell_of]
    cell_of[cell_of < 0] = KDTree(vertices).query(surface.vertices[cell_of < 0])[1]
    to_file, from_file = surface.to_file[seeds[used]], cell_of[surface.from_file]
    place = surface.kept_share, surface.centre, surface.size
    return CoarseSurface(vertices, numbers[faces], to_file, from_file, *place, surface, cell_of)


def finest(surface: Surface) -> Surface:
    """The surface that a coarse one was made from."""
    return surface.fine if isinstance(surface, CoarseSurface) else surface


def _sewn(points: Array, faces: Array) -> Array:
    """Join equal vertices, and then those that all but meet across an open seam."""
    faces = _renumbered(faces, weld(points)[1])
    rim = np.unique(boundary_edges(faces))
    close = rim[KDTree(points[rim]).query_pairs(SEAM, output_type="ndarray")]
    return _renumbered(faces, pieces(len(points), close))


def _renumbered(faces: Array, groups: Array) -> Array:
    """Let one vertex that is in use stand for each group, and drop faces that collapse."""
    used = used_vertices(faces, len(groups))[0][::-1]
    chosen = np.empty(groups.max() + 1, np.int64)
    chosen[groups[used]] = used
    faces = chosen[groups[faces]]
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def pieces_by_faces(count: int, faces: Array) -> Array:
    """Each vertex's piece."""
    return pieces(count, faces[:, [0, 1, 1, 2]].reshape(-1, 2))


def pieces(count: int, edges: Array) -> Array:
    """The connected component (count,) of each vertex, given edges (E, 2)."""
    links = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def outward_faces(vertices: Array, faces: Array) -> Array:
    """Neighbours are made to agree, and then each patch to enclose a positive volume."""
    patch, reversed_ = _patches(faces)
    triangles = vertices[faces]
    normals = area_vectors(triangles) * np.where(reversed_, -1, 1)[:, None]
    areas, middles = np.linalg.norm(normals, axis=1), triangles.mean(axis=1)
    volumes = ((middles - np.average(middles, axis=0, weights=areas)) * normals).sum(axis=1)
    reversed_ ^= np.bincount(patch, volumes)[patch] < 0
    return np.where(reversed_[:, None], faces[:, ::-1], faces)


def _patches(faces: Array) -> tuple[Array, Array]:
    """Each face's patch, and whether it must be reversed to agree with that patch."""
    count = len(faces)
    starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * (faces.max() + 1) + np.maximum(starts, ends)
    order = np.argsort(keys)
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    uses = np.diff(first, append=len(keys))
    a, b = order[first[uses == 2]], order[first[uses == 2] + 1]
    kinds = np.where(starts[a] == starts[b], DISAGREE, AGREE)
    if (kinds == AGREE).all():  # as in most files
        return pieces(count, np.c_[a, b] // 3), np.zeros(count, bool)
    # A tree holds no contradiction, even on a surface with one side.
    tree = minimum_spanning_tree(coo_array((kinds, (a // 3, b // 3)), (count, count))).tocoo()
    # Face f is node f as it stands and node f + count reversed.
    crossing = count * (tree.data == DISAGREE)
    links = (
        np.r_[tree.row, tree.row + count],
        np.r_[tree.col + crossing, tree.col + count - crossing],
    )
    cover = coo_array((np.ones(2 * tree.nnz), links), (2 * count, 2 * count))
    sides = connected_components(cover, directed=False)[1].reshape(2, count)
    return sides.min(axis=0), sides[0] > sides[1]


def subdivided(vertices: Array, faces: Array, longest: float) -> tuple[Array, Array]:
    """Halve each triangle across its longest edge until no edge is over `longest`.

    A neighbour halves the shared edge too, sooner or later, so no crack is left.
    """
    finished, middles = list[Array](), dict[int, int]()
    while len(faces):
        lengths = np.linalg.norm(vertices[faces] - vertices[np.roll(faces, -1, axis=1)], axis=2)
        room = len(faces) + sum(map(len, finished)) < MAX_FACES
        long = room & (lengths.max(axis=1) > longest)
        finished.append(faces[~long])
        turns = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(faces[long], turns, axis=1).T
        keys, edge = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_inverse=True)
        new = np.array([key for key in keys.tolist() if key not in middles], np.int64)
        middles.update(
            zip(new.tolist(), range(len(vertices), len(vertices) + len(new)), strict=True)
        )
        vertices = np.vstack([vertices, (vertices[new >> 32] + vertices[new & 2**32 - 1]) / 2])
        middle = np.array([middles[key] for key in keys.tolist()], np.int64)[edge]
        faces = np.vstack([np.column_stack([a, middle, c]), np.column_stack([middle, b, c])])
    return vertices, np.vstack(finished)
