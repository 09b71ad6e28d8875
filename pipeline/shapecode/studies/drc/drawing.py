"""What the matching figures share: the gallery of meshes, and each method's style."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shapecode.matching.methods import PUBLISHED, matcher
from shapecode.report.figures import new_figure
from shapecode.studies.drc.files import read_examples
from shapecode.support.types import Array, Json

ACROSS = 6
PART_COLOURS = {"head": "C3", "hand": "C0", "foot": "C2", "tail": "C1", "body": "white"}
SPARE_COLOURS = ("C4", "C5", "C6", "C8", "C9")


class Panel(NamedTuple):
    axes: Axes
    set: str
    name: str
    mesh: dict[str, Array]


def gallery(examples: list[Path], spare: int = 0) -> tuple[Figure, list[Panel], list[Axes]]:
    """The figure, its panels, and `spare` more axes."""
    kept = [read_examples(path) for path in examples]
    meshes = [(each.set, name, each.meshes[name]) for each in kept for name in each.gallery]
    count = len(meshes) + spare
    across, down = min(count, ACROSS), -(-count // ACROSS)
    figure = new_figure(2.1 * across + 0.6, 2.3 * down + 0.3)
    axes = [figure.add_subplot(down, across, index + 1) for index in range(count)]
    return (
        figure,
        [Panel(one, *mesh) for one, mesh in zip(axes, meshes, strict=False)],
        axes[len(meshes) :],
    )


def line_styles(methods: Iterable[str]) -> dict[str, Json]:
    """For each method, matplotlib's options for its line."""
    spare = cycle(SPARE_COLOURS)
    return {
        name: {
            "color": matcher(name).colour or next(spare),
            "label": matcher(name).title,
            "linestyle": "--" if name in PUBLISHED else "-",
        }
        for name in dict.fromkeys(methods)
    }
