"""A `Shape` as the rasters that a model reads, and shapes in a user's own representation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from shapecode.geometry.clutter import Found
from shapecode.geometry.frame import to_frame
from shapecode.geometry.mesh import Mesh
from shapecode.representations import ADDED, Files, files, rasterise_mesh
from shapecode.shape import CloudShape, GridShape, Shape
from shapecode.shape.loading import Formats
from shapecode.support.plugins import built_in
from shapecode.support.types import Array, Json

Rasters = dict[str, Json]  # by representation, its settings


def rasterise_shape(shape: Shape, rotation: Array, rasters: Rasters) -> dict[str, Array]:
    """The turned shape in each of `rasters`. What it does not come in is made from its surface."""
    made = {}
    for name in rasters:
        is_own = _files(name).could_be(shape) if name in ADDED else name == shape.kind
        if is_own and (own := files(name)):
            made[name] = own.fit(shape.data, rotation, rasters[name])
    if others := {name: settings for name, settings in rasters.items() if name not in made}:
        made |= rasterise_mesh(to_frame(shape.surface, rotation), others)
    return made


def likeliest_kind(shape: Shape, names: Iterable[str]) -> str:
    """The representation that it comes in, for a model with these."""
    return next((one for one in names if one in ADDED and _files(one).is_one(shape)), shape.kind)


def formats_of(rasters: Rasters) -> Formats:
    """How shapes are read for a model with these representations."""
    own = sorted(set(rasters) - set(built_in(__package__)))
    readers = (PluginReader(name, rasters[name]) for name in own if files(name))
    return Formats(len(rasters.get("views", {}).get("azimuths", [])) or None, tuple(readers))


def with_surface(names: Iterable[str]) -> list[str]:
    """Those of the named representations whose shapes have a surface."""
    usual = CloudShape.kind, GridShape.kind
    return [name for name in names if name in usual or hasattr(files(name), "surface")]


class PluginReader(NamedTuple):
    name: str
    settings: Json

    @property
    def suffixes(self) -> tuple[str, ...]:
        return _files(self.name).SUFFIXES

    def read(self, given: Path | list[Path] | Array, keep_clutter: bool) -> Shape | None:
        module = _files(self.name)
        if isinstance(given, Path):
            data = module.read(given) if given.suffix.lower() in self.suffixes else None
        elif isinstance(given, list):
            reads_pictures = hasattr(module, "from_pictures")
            data = module.from_pictures(given, self.settings) if reads_pictures else None
        else:
            data = module.from_array(given, self.settings)
        if data is None:
            return None
        found = Found(data, None, {})
        if hasattr(module, "find_object"):
            found = module.find_object(data, keep_clutter)
        return PluginShape(self.name, found.shape, data, kept=found.kept, left_out=found.left_out)


@dataclass(frozen=True, eq=False)
class PluginShape(Shape):
    name: str
    content: object
    uncut: object

    @property
    def kind(self) -> str:
        return self.name

    @property
    def data(self) -> object:
        return self.content

    @property
    def cloud(self) -> Array | None:
        module = _files(self.name)
        return module.cloud(self.content) if hasattr(module, "cloud") else None

    @property
    def vertices(self) -> Array:
        return super().vertices if self.cloud is None else _files(self.name).cloud(self.uncut)

    @property
    def has_surface(self) -> bool:
        return hasattr(_files(self.name), "surface")

    @cached_property
    def surface(self) -> Mesh:
        return _files(self.name).surface(self.content) if self.has_surface else super().surface

    def _with_clutter(self) -> Shape | None:
        whole = PluginShape(self.name, self.uncut, self.uncut, path=self.path)
        return whole if self.has_surface else None


def _files(name: str) -> Files:
    return cast(Files, files(name))
