"""Split long edges, leaving the surface and its first vertices as they are."""

import numpy as np

from shapecode.support.types import Array

# Long slivers multiply quickly. Past this many triangles, the rest are left long.
MAX_FACES = 400_000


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
