"""Carry texture coordinates across a map, without smearing them over the texture's seams."""

import numpy as np
from scipy.sparse import csr_array

from shapecode.geometry.mesh import Mesh, weld
from shapecode.io.polygons import Texture
from shapecode.matching.result import Match
from shapecode.support.types import Array

SEAM_JUMP = 0.75  # in sides of the triangle


def transfer_texture(source: Mesh, target: Mesh, texture: Texture, found: Match) -> Texture:
    """The target's texture on the source's triangles.

    A triangle that lands across a seam keeps to the side of its first corner, extended.
    """
    places = target.vertices[found.dense]
    if found.offsets is not None:
        places = places + np.sqrt(target.area) * found.offsets
    triangles = target.triangles
    inverses = np.linalg.pinv(triangles[:, 1:] - triangles[:, :1])
    gradients = inverses @ (texture.corners[:, 1:] - texture.corners[:, :1])

    def coordinates(points: Array, faces: Array) -> Array:
        steps = np.einsum("...i,...ij->...j", points - triangles[faces, 0], gradients[faces])
        return texture.corners[faces, 0] + steps

    under = _faces_under(target, inverses, found.dense, places)
    first, corners = under[source.faces[:, :1]], places[source.faces]
    own, extended = coordinates(places, under)[source.faces], coordinates(corners, first)
    sides = np.linalg.norm(corners - corners[:, :1], axis=2) * np.linalg.norm(
        gradients[first], axis=(2, 3)
    )
    across = np.linalg.norm(own - extended, axis=2) > SEAM_JUMP * sides
    across |= texture.materials[under[source.faces]] != texture.materials[first]
    chosen = np.where(across[..., None], extended, own)
    return Texture(chosen, texture.materials[first[:, 0]], texture.libraries)


def _faces_under(target: Mesh, inverses: Array, vertices: Array, places: Array) -> Array:
    """Of the faces round each vertex, the one that its place is most nearly inside."""
    same = weld(target.vertices)[1]
    corners = same[target.faces].ravel(), np.arange(target.faces.size) // 3
    around = csr_array((np.ones(target.faces.size), corners))[same[vertices]]
    rows, faces = around.tocoo().coords
    offsets = places[rows] - target.vertices[target.faces[faces, 0]]
    shares = np.einsum("ni,nij->nj", offsets, inverses[faces])
    inside = np.minimum(shares.min(axis=1), 1 - shares.sum(axis=1))
    return faces[np.lexsort([-inside, rows])[around.indptr[:-1]]]
