"""A shape in memory: a mesh, a cloud, a voxel grid or pictures. `shape.loading` makes one.

All that is derived from a shape is computed once, when it is first asked for. SciPy and numba are
imported only then, so that a command which finds its answers in the cache starts quickly.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.geometry.downsampling import thinned
from shapecode.geometry.frame import cloud_in_frame
from shapecode.geometry.mesh import Mesh, unit_normals
from shapecode.io.pictures import read_photo
from shapecode.io.polygons import FormatError
from shapecode.io.shapes import Cloud
from shapecode.support.errors import ShapecodeError, input_error
from shapecode.support.types import Array

SAMPLES, SPLATTED_POINTS, FEWEST_SEEN = 2048, 2048, 100
# What would make the box this many times larger is clutter, even in a clean collection.
CERTAIN_CLUTTER = 4
# These are never in doubt.
INVALID, MARKERS = "invalid points", "vertices of camera markers"
LOST, FAINT = "faces with a vertex that is not finite", "faint splats"


class Samples(NamedTuple):
    points: Array  # (N, 3), in random order
    normals: Array  # (N, 3)
    faces: Array | None  # (N,): the triangle of `Shape.surface` under each; None for a cloud


@dataclass(frozen=True, kw_only=True, eq=False)
class Shape(ABC):
    """The object in a file or an array, without the clutter that `left_out` counts."""

    path: Path | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    kept: Array | None = None  # which of the given vertices or points are the object's; None if all

    @property
    @abstractmethod
    def kind(self) -> str:
        """The representation that it comes in, or "mesh"."""

    @property
    @abstractmethod
    def data(self) -> object:
        """What the `fit` of that representation takes."""

    @property
    def cloud(self) -> Array | None:
        """The object's points (N, 3), if it is a cloud."""
        return None

    @property
    def has_surface(self) -> bool:
        return True

    @property
    def up(self) -> str | None:
        """The up axis, if its file declares one."""
        return None

    @cached_property
    def surface(self) -> Mesh:
        """Triangles that stand for it."""
        raise self.refusal(f"{self.kind} have no surface, so they can only be read as {self.kind}")

    @property
    def vertices(self) -> Array:
        """(V, 3), numbered as they were given, with those of the clutter."""
        return self.surface.vertices

    @cached_property
    def whole(self) -> "Shape | None":
        """The other reading, with the clutter, if some was left out. A floor may be a table top."""
        return (
            self._with_clutter() if self.left_out.keys() - {INVALID, MARKERS, LOST, FAINT} else None
        )

    @cached_property
    def samples(self) -> Samples:
        """Up to SAMPLES points, spread evenly."""
        from shapecode.geometry.axes import local_planes
        from shapecode.geometry.sampling import sample_surface

        if self.cloud is not None:
            points = thinned(self.cloud, min(len(self.cloud), SAMPLES)).astype(float)
            return Samples(points, local_planes(points)[2][..., 0], None)
        triangles = self.surface.triangles
        points, faces = sample_surface(triangles, SAMPLES, np.random.default_rng(0))
        if isinstance(self, MeshShape):
            return Samples(points, unit_normals(triangles[faces]), faces)
        return Samples(points, local_planes(points)[2][..., 0], faces)  # voxels' faces are steps

    @cached_property
    def is_depth_view(self) -> bool:
        """Whether it is a cloud that was seen from one side only."""
        from shapecode.geometry.depth_views import MOST_HIDDEN, hidden_share

        if self.cloud is None or len(self.cloud) < FEWEST_SEEN:
            return False
        return hidden_share(self.samples.points) < MOST_HIDDEN

    @cached_property
    def canonical_frame(self) -> Array:
        """A rotation (3, 3) that lays its flat faces, or else its principal axes, along x, y, z."""
        from shapecode.geometry.axes import canonical_axes

        return canonical_axes(self.samples.points, self.samples.normals)

    def up_unless(self, up: str | None, front: str | None = None) -> str | None:
        """The user's up axis, or the file's if the user gave no axis."""
        return up if up or front else self.up

    def in_clean_collection(self) -> "Shape":
        """Whole, as what looks like clutter is then part of it, unless that would dwarf it."""
        whole = self.whole
        return whole if whole and whole._extent() < CERTAIN_CLUTTER * self._extent() else self

    def refusal(self, cause: str) -> ShapecodeError:
        return input_error(self.path, cause)

    def _with_clutter(self) -> "Shape | None":
        return None

    def _extent(self) -> float:
        return float(
            np.ptp(self.surface.bounds if self.cloud is None else self.cloud, axis=0).max()
        )


@dataclass(frozen=True, eq=False)
class MeshShape(Shape):
    mesh: Mesh
    uncut: Mesh  # the same vertices, with the clutter's faces too
    kind = "mesh"

    @property
    def data(self) -> Mesh:
        return self.mesh

    @property
    def up(self) -> str | None:
        return self.uncut.up

    @cached_property
    def surface(self) -> Mesh:
        return self.mesh

    def _with_clutter(self) -> Shape:
        return MeshShape(self.uncut, self.uncut, path=self.path)


@dataclass(frozen=True, eq=False)
class CloudShape(Shape):
    points: Array  # (N, 3): the object's, or for a large cloud a sample with the same box
    given: Cloud
    kind = "points"

    @classmethod
    def of(cls, given: Cloud, keep_clutter: bool, keep_zeros: bool) -> "CloudShape":
        """Find the object. `keep_zeros` takes many points at the origin for real ones."""
        from shapecode.geometry.clutter.clouds import cloud_object, valid_points

        rows = given.rows if given.loose is None else given.rows[given.loose]
        points, kept, left_out = cloud_object(rows, keep_clutter, valid_points(rows, keep_zeros))
        if not len(points):
            raise FormatError("it has no valid point")
        if not np.ptp(points, axis=0).any():
            raise FormatError("all its points are in one place")
        if given.loose is not None:
            among_loose, kept = kept, given.loose.copy()
            kept[given.loose] = among_loose
        unread = {MARKERS: given.marker_vertices, FAINT: given.faint_splats}
        left_out |= {name: count for name, count in unread.items() if count}
        return cls(points, given, kept=kept, left_out=left_out)

    @property
    def data(self) -> Array:
        return self.points

    @property
    def cloud(self) -> Array:
        return self.points

    @property
    def vertices(self) -> Array:
        return self.given.rows

    @cached_property
    def surface(self) -> Mesh:
        """Splats, in the frame."""
        from shapecode.geometry.splatting import splat

        return splat(np.unique(thinned(cloud_in_frame(self.points), SPLATTED_POINTS), axis=0))

    def _with_clutter(self) -> Shape:
        return replace(self.of(self.given, keep_clutter=True, keep_zeros=False), path=self.path)


@dataclass(frozen=True, eq=False)
class GridShape(Shape):
    grid: Array  # booleans (X, Y, Z)
    uncut: Array
    kind = "voxels"

    @property
    def data(self) -> Array:
        return self.grid

    @cached_property
    def surface(self) -> Mesh:
        from shapecode.geometry.isosurface import voxel_surface

        return voxel_surface(self.grid)

    def _with_clutter(self) -> Shape:
        return GridShape(self.uncut, self.uncut, path=self.path)


@dataclass(frozen=True, eq=False)
class PictureShape(Shape):
    pictures: list[Array]  # grey bytes (H, W), of any sizes
    files: Sequence[Path] = ()
    kind = "views"
    has_surface = False

    @cached_property
    def photos(self) -> list[Array]:
        """The pictures in colour (H, W, 3)."""
        greys = (np.dstack([one] * 3) for one in self.pictures)
        return list(map(read_photo, self.files) if self.files else greys)

    @property
    def data(self) -> list[Array]:
        return self.pictures


def is_clean_collection(cut: int, count: int) -> bool:
    """Whether so few of `count` shapes seem to hold clutter that the rules have probably erred."""
    return cut < max(2, count / 10)
