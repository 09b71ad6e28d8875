"""The common look of figures, and writing one as PNG, PDF and a card for the report."""

import textwrap
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shapecode.report.fonts import find_fonts
from shapecode.storage.records import write_json
from shapecode.support.types import Array

STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # class names are the user's text
    "text.usetex": False,
}
NOTE_CHARACTERS_PER_INCH = 17


def new_figure(width: float, height: float) -> Figure:
    style.use(STYLE)
    return Figure(figsize=(width, height), layout="constrained")


def show_picture(axes: Axes, picture: Array, title: str = "") -> None:
    axes.imshow(picture)
    axes.set(xticks=[], yticks=[], title=title, frame_on=False)


def save_figure(
    figure: Figure, title: str, caption: str, note: str, stem: Path, card: Path, dpi: int | None
) -> None:
    """`note` names the data and hardware. It is drawn on the figure, so it travels with it."""
    wrapped = textwrap.fill(note, int(NOTE_CHARACTERS_PER_INCH * figure.get_figwidth()))
    figure.text(0.5, -0.01, wrapped, ha="center", va="top", size=7, color="0.35")
    find_fonts(figure)
    for suffix in (".png", ".pdf"):
        figure.savefig(stem.with_suffix(suffix), dpi=dpi, bbox_inches="tight")
    write_json(card, {"name": stem.name, "title": title, "caption": f"{caption} {note}"})
