"""DRC's Figure 4: heat kernel signatures."""

from pathlib import Path

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm

from shapecode.matching.analysis import SIGNATURE_COLUMNS, TIMES
from shapecode.studies.drc.figures.gallery import PART_COLOURS, gallery
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import save_figure
from shapecode.report.meshes import show_meshes
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings

SHOWN_TIME = 4


def run(
    examples: list[Path],
    features: list[Path],
    abouts: list[Path],
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
    figure, panels, (plot,) = gallery(examples, spare=1)
    scale = ScalarMappable(LogNorm(0.5, 8), "plasma")
    for axes, _, name, mesh in panels:
        colours = scale.to_rgba(np.exp(mesh["heat"][:, SHOWN_TIME].astype(float)))[:, :3]
        show_meshes(axes, (mesh["vertices"], mesh["faces"], colours), title=name)
    label = f"signature at t = {TIMES[SHOWN_TIME]:.3f}"
    ticks = [0.5, 1, 2, 4, 8]
    bar = figure.colorbar(
        scale, ax=figure.axes, shrink=0.6, label=label, ticks=ticks, format="{x:g}"
    )
    bar.minorticks_off()
    for part, points in read_all(features).groupby("part"):
        low, middle, high = np.quantile(points[SIGNATURE_COLUMNS], [0.1, 0.5, 0.9], axis=0)
        colour = "0.4" if part == "body" else PART_COLOURS[part]
        plot.fill_between(np.log10(TIMES), low, high, color=colour, alpha=0.2, linewidth=0)
        plot.plot(np.log10(TIMES), middle, color=colour, label=part)
    plot.set(xlabel="log₁₀ t", title="ln signature, by true part")
    plot.legend(fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=3)
    save_figure(
        figure,
        "Heat kernel signatures (the DRC paper's Figure 4)",
        "The descriptor from which DRC recognises parts. The meshes, the first of each class, show "
        "it at one diffusion time. The plot shows it over time at all feature points, as the "
        "median and the 10th to 90th percentiles; parts whose bands lie apart are easy to tell "
        "apart.",
        sets_note(read_sets(abouts), "meshes"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
