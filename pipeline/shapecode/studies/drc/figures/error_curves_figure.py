"""DRC's Figures 9 and 10: the share of matches within each geodesic error."""

from pathlib import Path

from shapecode.studies.drc.figures.method_styles import line_styles
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings

ACROSS = 4
SUFFIXES = {"error": "", "flips": ",\nmirror images allowed"}


def run(curves: list[Path], abouts: list[Path], stem: Path, card: Path, settings: Settings) -> None:
    sets, every = read_sets(abouts), read_all(curves)
    panels, styles = every.groupby(["set", "measure"], sort=False), line_styles(every.method)
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure, legend = new_figure(max(3 * across, 6), 2.8 * down + 0.4), {}
    for index, ((name, measure), rows) in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        for method, curve in rows.groupby("method", sort=False):
            (legend[method],) = axes.plot(curve.error, 100 * curve.share, **styles[method])
        axes.set(title=sets[name]["title"] + SUFFIXES[measure], xlim=(0, 0.25), ylim=(0, 100))
        axes.set(
            xlabel="geodesic error / √area", ylabel="" if index % across else "matches within, %"
        )
        axes.grid(color="0.92")
    figure.legend(
        handles=list(legend.values()),
        loc="outside upper center",
        ncols=min(len(legend), across + 1),
    )
    save_figure(
        figure,
        "Error curves (the DRC paper's Figures 9 and 10)",
        "Each curve gives the share of a method's matches that land within a geodesic error of the "
        "true one, so higher is better. It counts 1,024 points a pair, or all known matches if a "
        "set has only some. Where mirror images are allowed it counts landmarks, against the "
        "better of the true and the mirrored answer for each pair.",
        sets_note(sets, "pairs"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
