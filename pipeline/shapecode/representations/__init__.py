"""A folder for each representation. No model, study or command knows one by name.

| module | provides |
| --- | --- |
| `raster` | `Representation`, with no torch |
| `encoder`, and any other encoders | `Encoder(raster settings, width)`, with a size `features` |
| `networks`, and any like it | `Decoder(raster settings, width, code_size)`, `Codec`'s functions |
| `grid`, optional | all that the last two rows have, for the grid code; it is then the default |
| `drawing` | `Drawing` |
| `files`, optional | `Files` |

One in ADDED joins a trained model, whose code it leaves as it is. It has no decoder and no drawing,
and its `raster` follows `Added`.

They are loaded by name, so a job's code digest covers only those that it uses.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from shapecode.geometry.clutter import Found
from shapecode.geometry.mesh import Mesh
from shapecode.support.plugins import built_in, is_within, module_path
from shapecode.support.types import Array, Json

Writers = dict[str, Callable[[Path], None]]
# The paper's own, and those that it gives heads for parts and keypoints.
PAPERS, WITH_HEADS = ("voxels", "points", "views"), ("points", "voxels")
ADDED: dict[str, Json] = {"depth": {"count": 1024, "views": 7}}  # with their settings


class Representation(Protocol):
    """All after `likeness` is optional."""

    MEASURE: str  # what `likeness` is called in tables

    def rasterise(self, triangles: Array, settings: Json) -> Array: ...

    def likeness(self, decoded: Array, truth: Array) -> Array: ...

    SAMPLED: bool  # the raster depends on the order of the faces, so copies of a shape differ
    TWINS: str  # what `are_twins` tests, in words
    PART_DECODER: str  # the paper's head that suits it: cloud or grid

    FINE_MEASURE: str  # what `fine_likeness` is called in tables

    def are_twins(self, first: Array, second: Array) -> Array: ...

    def fine_likeness(self, decoded: Array, truth: Array) -> Array:
        """Of just the details that decoders tend to lose; NaN for a shape that has none."""

    def as_vectors(self, rasters: Array) -> Array:
        """Rows of numbers whose distances tell shapes apart, for the baselines to read."""

    def from_vectors(self, vectors: Array, shape: tuple[int, ...]) -> Array:
        """Any such rows, as rasters of that shape. A higher `likeness` must be better."""

    def largest_piece(self, rasters: Array) -> Array:
        """The size of each raster's largest connected piece, where its size is its sum."""

    def occupancy(self, raster: Array, side: int) -> Array:
        """How full each cell of a grid is, from 0 to 1, to tell the pose by."""

    def locate(self, points: Array, settings: Json) -> Array:
        """What the raster knows of where points (..., 3) of the surface are."""


class Added(Protocol):
    """A raster holds several examples of its shape, along its first axis."""

    LIKE: str  # the representation whose encoder it starts from
    COMPLETED_AS: str  # the one whose decoder teaches and judges it

    def rasterise(self, triangles: Array, settings: Json) -> Array: ...

    def as_vectors(self, rasters: Array) -> Array: ...


class Drawing(Protocol):
    """`draw` gives an RGB picture. The rest is optional, for the report's explorer."""

    def draw(self, raster: Array) -> Array: ...

    def thumbnail(self, raster: Array) -> Array: ...

    def cloud(self, raster: Array) -> Array: ...

    def cells(self, raster: Array) -> Array: ...

    def mesh(self, raster: Array) -> Mesh: ...


class Files(Protocol):
    """Shapes as users give and get them. `data` is whatever `read` and `from_array` return.

    `shape.loading` reads the built-in representations, so theirs have only `fit` and `writers`.
    """

    SUFFIXES: tuple[str, ...]
    FORM: str  # its arrays, in words

    def read(self, path: Path) -> Any: ...

    def from_array(self, array: Array, settings: Json | None) -> Any:
        """None if the array is not of this kind. `settings` are the model's, if it has any."""

    def fit(self, data: Any, rotation: Array, settings: Json) -> Array:
        """The raster that the model was trained on."""

    def writers(self, raster: Array, mark: str) -> Writers:
        """By the ending of each file's name. `mark` goes into its header."""

    def find_object(self, data: Any, keep_clutter: bool) -> Found:
        """Optional: the data without what does not belong to the shape."""

    def surface(self, data: Any) -> Mesh:
        """Optional. Without it a shape has no pose, and is read only as what it is."""

    def cloud(self, data: Any) -> Array:
        """Optional: the points (N, 3) to segment, in place of the surface's vertices."""

    def could_be(self, shape: Any) -> bool:
        """For one in ADDED: whether `fit` takes this shape's data."""

    def is_one(self, shape: Any) -> bool:
        """For one in ADDED: whether the shape is read so by default."""

    def from_pictures(self, paths: list[Path], settings: Json | None) -> Any:
        """Optional: a shape from several images."""


def path_of(name: str, part: str = "") -> str:
    """The import path of a representation, or of a module in its folder."""
    return ".".join(filter(None, [module_path(__name__, name), part]))


def representation(name: str) -> Representation:
    """The `raster` module of the representation with this name."""
    return import_module(path_of(name, "raster"))


def added(name: str) -> Added:
    """The `raster` module of one in ADDED."""
    return import_module(path_of(name, "raster"))


def usual_names() -> list[str]:
    """Of the built-in representations that a model can be trained on."""
    return [name for name in built_in(__name__) if name not in ADDED]


def drawing(name: str) -> Drawing:
    """Its `drawing` module."""
    return import_module(path_of(name, "drawing"))


def files(name: str) -> Files | None:
    """Its `files` module, if it has one."""
    return import_module(path_of(name, "files")) if is_within(path_of(name), "files") else None


def having(
    trait: str, names: Iterable[str], of: Callable[[str], Any] = representation
) -> list[str]:
    """Those of the named representations that provide something optional."""
    return [name for name in names if hasattr(of(name), trait)]


def draw(name: str, raster: Array) -> Array:
    """An RGB picture (H, W, 3) of one of its rasters."""
    return drawing(name).draw(raster)


def rasterise_mesh(framed: Mesh, rasters: dict[str, Json]) -> dict[str, Array]:
    """By name, the rasters of a mesh in the frame. `rasters` holds their settings."""
    triangles = framed.triangles
    return {name: representation(name).rasterise(triangles, rasters[name]) for name in rasters}


def file_modules(names: Iterable[str]) -> list[str]:
    """The import paths of those representations' `files` that have one."""
    return [path_of(name, "files") for name in names if is_within(path_of(name), "files")]
