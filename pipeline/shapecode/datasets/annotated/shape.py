"""A shape with labelled points, made from a mesh or from a point cloud."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.geometry.frame import framed, to_frame, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.neighbours import chamfer_table
from shapecode.geometry.sampling import sample_surface
from shapecode.geometry.splatting import splat
from shapecode.io.meshes import read_mesh
from shapecode.support.types import Array

POINTS = 2048
UNLABELLED = ""


@dataclass(frozen=True)
class AnnotatedShape:
    id: str
    category: str
    split: str  # train or test; empty if the set has no split, and is cross-validated
    points: Array  # (POINTS, 3), in random order
    parts: Array  # each point's part, by name
    keypoints: dict[str, Array] = field(default_factory=dict)
    mesh: Mesh | None = None
    model: str = ""  # its ShapeNet id, which several data sets share

    def framed(self, rotation: Array) -> "AnnotatedShape":
        outline = self.points if self.mesh is None else self.mesh.triangles.reshape(-1, 3)
        move = partial(framed, outline=outline, rotation=rotation)
        return replace(
            self,
            points=move(self.points),
            keypoints={name: move(np.asarray(point)) for name, point in self.keypoints.items()},
            mesh=self.mesh and replace(self.mesh, vertices=move(self.mesh.vertices)),
        )

    def with_shapenet_mesh(self, root: Path, synset: str) -> "AnnotatedShape":
        """Add ShapeNetCore v2's mesh if it is at hand, and turn the framed cloud to fit it."""
        path = root / synset / self.model / "models/model_normalized.obj"
        if not path.exists():
            return self
        mesh = to_frame(read_mesh(path), upright_rotation("y", "-z"))
        on_mesh = sample_surface(mesh.triangles, 512, np.random.default_rng(0))[0]
        turns = [self.framed(upright_rotation("y", front)) for front in ("z", "x", "-z", "-x")]
        misfits = chamfer_table(on_mesh[None], np.stack([turn.points[:512] for turn in turns]))[0]
        # A turn must be clearly better, or noise would spin symmetric shapes.
        return replace(turns[int((misfits * [0.85, 1, 1, 1]).argmin())], mesh=mesh)

    @property
    def surface(self) -> Mesh:
        return self.mesh or splat(self.points)


def sampled(mesh: Mesh, face_parts: Array | None = None) -> tuple[Array, Array]:
    """Points and their parts. `face_parts` follows the faces of the file."""
    points, faces = sample_surface(mesh.triangles, POINTS, np.random.default_rng(1))
    if face_parts is None:
        return points, np.full(POINTS, UNLABELLED)
    return points, face_parts[mesh.source_faces[faces]]


def resampled(count: int) -> Array:
    """POINTS rows of a cloud of this size, repeating some only if it is smaller."""
    return np.resize(np.random.default_rng(1).permutation(count), POINTS)
