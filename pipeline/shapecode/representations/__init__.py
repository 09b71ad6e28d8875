"""Each module here is one representation's rasteriser and its measure of likeness.

They are loaded by name, so a rule's code digest covers only those that it uses.
"""

from importlib import import_module
from typing import Protocol, cast

from shapecode.geometry.mesh import Mesh
from shapecode.support.types import Array, Settings


class Representation(Protocol):
    MEASURE: str

    def rasterise(self, triangles: Array, settings: Settings) -> Array: ...

    def likeness(self, decoded: Array, truth: Array) -> Array: ...

    def occupancy(self, raster: Array, side: int) -> Array:
        """Optional: how full each cell of a grid is, from 0 to 1, to tell the pose by."""


def representation(name: str) -> Representation:
    return cast(Representation, import_module(f"{__name__}.{name}"))


def rasterise_mesh(framed: Mesh, rasters: dict[str, Settings]) -> dict[str, Array]:
    triangles = framed.triangles
    return {name: representation(name).rasterise(triangles, rasters[name]) for name in rasters}
