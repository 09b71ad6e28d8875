"""The paper's Figure 2: t-SNE of the test codes."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D

from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance

MARKERS = "os^Dv*"
NO_LABEL: Settings = {"color": "0.5"}


def run(layouts: list[Path], provenance: Path, stem: Path, card: Path, settings: Settings) -> None:
    facts = Provenance.read(provenance)
    names = facts.representations
    styles: dict[str, Settings] = {
        label: {
            "color": colormaps["tab10"](index % 10),
            "marker": MARKERS[index // 10 % len(MARKERS)],
        }
        for index, label in enumerate(facts.classes)
    }
    figure = new_figure(3.2 * len(names) + 1.3, 3.2 * len(layouts))
    grid = figure.subplots(len(layouts), len(names), sharex="row", sharey="row", squeeze=False)
    for panels, (variant, path) in zip(grid, facts.by_variant(layouts).items(), strict=True):
        layout = read_rows(path)
        panels[0].set_ylabel(facts.titles[variant], size=11)
        for axes, name in zip(panels, names, strict=True):
            for label, dots in layout[layout.source == name].groupby("label"):
                axes.scatter(
                    dots.x,
                    dots.y,
                    s=settings["marker_size"],
                    linewidths=0,
                    **styles.get(label, NO_LABEL),
                )
            axes.set(xticks=[], yticks=[], title=f"from {name}" if path == layouts[0] else "")
            axes.spines[:].set(visible=True, color="0.8")
    handles = [Line2D([], [], linestyle="", **style) for style in styles.values()]
    columns = int(np.ceil(len(handles) / 28))
    if 0 < len(handles) <= 10 * len(MARKERS):  # beyond that, styles repeat
        figure.legend(handles, facts.classes, loc="outside right center", ncols=columns)
    save_figure(
        figure,
        "t-SNE of the test codes (the paper's Figure 2)",
        f"Each row is one model's t-SNE of {layout.id.nunique():,} shapes' codes from all "
        "representations, "
        "so its panels share axes. Codes that agree fall in the same place in each panel.",
        facts.note("test"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
