"""The settings of figures and the report."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from shapecode.support.settings import Positive, Section, Whole
from shapecode.support.types import Json

Dpi = Annotated[Whole, Field(ge=30, le=1200)]


class FigureSettings(Section):
    dpi: Dpi | None = None
    """in place of `figures.dpi`; any figure takes this under its name"""


class TsneFigureSettings(FigureSettings):
    marker_size: Positive = 9
    """the area of a dot, in square points"""


class ConfusionFigureSettings(FigureSettings):
    colour_map: Literal["Blues", "Greens", "Greys", "Oranges", "Purples", "Reds"] = "Blues"
    """of its cells"""


class FiguresSettings(Section):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, FigureSettings] = Field(init=False)

    dpi: Dpi = 200
    """the resolution of all figures"""
    tsne: TsneFigureSettings = TsneFigureSettings()
    confusion: ConfusionFigureSettings = ConfusionFigureSettings()

    def of(self, name: str) -> FigureSettings:
        """One figure's, with its resolution filled in."""
        own = dict(self).get(name, FigureSettings())
        return own.changed(dpi=own.dpi or self.dpi)


class ReportSettings(Section):
    shapes_inside: bool = False
    """embed the 3D viewers' shapes and decoders in `report.html`, where anyone who gets the file
    can extract them; generated shapes are always embedded"""


class ReportOutline(Section):
    """What the workflow tells the report. Users set none of it."""

    sections: list[tuple[str, list[str]]]  # each title, with the names of its tables and figures
    shown: Json  # the run's settings
    usual: Json  # its study's
    absent: list[str]
    unasked: list[str]
    official: Json
    titles: list[str]
    cited: list[str]
