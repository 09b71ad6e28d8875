"""The object in a mesh. Its vertices stay as they are; only faces are left out."""

import numpy as np

from shapecode.geometry.clutter import Found
from shapecode.geometry.clutter.floor import find_floor, may_have_floor
from shapecode.geometry.clutter.specks import core_box, in_body, may_have_specks
from shapecode.geometry.mesh import Mesh, area_vectors
from shapecode.support.types import Array

# Every mesh gets a quick look, and those that may have a floor a closer one.
GLANCE, LOOK = 384, 8192
MAX_LAYERS = 1.4  # a floor is one sheet, and a thin screen has a front and a back
WEIGHTS = np.random.default_rng(0).dirichlet(np.ones(3), LOOK)


def mesh_object(whole: Mesh) -> Found[Mesh]:
    """The mesh without far specks and a floor, and what was left out."""
    left_out: dict[str, int] = {}
    mesh, sample = _without_specks(whole, left_out)
    if may_have_floor(sample) and (floor := find_floor(_spread(mesh, LOOK))):
        # A face that rises from the floor belongs to the object.
        standing = floor.is_above(mesh.vertices)[mesh.faces].max(axis=1)
        if _layers(mesh.triangles[~standing], floor.up) < MAX_LAYERS:
            left_out["faces of a floor or table"] = int((~standing).sum())
            mesh, _ = _without_specks(mesh.with_faces(standing), left_out)
    if not left_out:
        return Found(mesh, None, left_out)
    kept = np.ones(len(mesh.vertices), bool)
    kept[whole.faces], kept[mesh.faces] = False, True
    return Found(mesh, kept, left_out)


def _layers(triangles: Array, up: Array) -> float:
    """How many times they cover their outline, seen from above."""
    from scipy.spatial import ConvexHull  # slow to load, and this is seldom run

    plan = triangles.reshape(-1, 3) @ np.linalg.svd(up[None])[2][1:].T
    if len(plan) < 6:
        return 1
    return float(np.abs(area_vectors(triangles) @ up).sum() / ConvexHull(plan - plan[0]).volume)


def _without_specks(mesh: Mesh, left_out: dict[str, int]) -> tuple[Mesh, Array]:
    sample = _spread(mesh, GLANCE)
    if may_have_specks(mesh.bounds, core := core_box(sample)):
        triangles = mesh.triangles
        if not (kept := in_body(triangles.min(axis=1), triangles.max(axis=1), core)).all():
            left_out["faces of far specks"] = left_out.get("faces of far specks", 0) + int(
                (~kept).sum()
            )
            mesh = mesh.with_faces(kept)
            sample = _spread(mesh, GLANCE)
    return mesh, sample


def _spread(mesh: Mesh, count: int) -> Array:
    """One point in each equal share of the area. NumPy alone, so that `inspect` starts fast."""
    cumulative = mesh.face_areas.cumsum()
    faces = cumulative.searchsorted((np.arange(count) + 0.5) / count * cumulative[-1])
    return np.einsum(
        "pc,pcx->px", WEIGHTS[:count], mesh.vertices.take(mesh.faces.take(faces, axis=0), axis=0)
    )
