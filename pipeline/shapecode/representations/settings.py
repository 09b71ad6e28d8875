"""The settings of rasters. A representation's modules get their section as a plain dictionary."""

from functools import cache
from typing import Annotated, Literal

from pydantic import Field

from shapecode.support.settings import Number, Numeric, OpenSection, Section, Whole
from shapecode.support.types import Json


class VoxelSettings(Section):
    resolution: Annotated[Literal[16, 32, 64, 128], Numeric] = 32
    """cells along a side"""


class PointSettings(Section):
    count: Annotated[Whole, Field(ge=16, le=16384)] = 1024
    """samples of the surface"""


class ViewSettings(Section):
    size: Annotated[Literal[32, 64, 128, 256, 512], Numeric] = 128
    """pixels along a side"""
    azimuths: Annotated[list[Number], Field(min_length=1, max_length=24)] = [30, 120, 210, 300]
    """each camera's angle in degrees; 0 faces the front"""
    elevation: Annotated[Number, Field(ge=-90, le=90)] = 25
    """their angle above the horizon"""


class RasterSettings(OpenSection):
    """A **raster** is a shape converted to one representation: voxels, points or rendered views."""

    voxels: VoxelSettings = VoxelSettings()
    points: PointSettings = PointSettings()
    views: ViewSettings = ViewSettings()


@cache
def default_rasters() -> dict[str, Json]:
    """By representation, its default settings."""
    return RasterSettings().model_dump()
