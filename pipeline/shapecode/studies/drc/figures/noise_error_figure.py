"""Error against added noise."""

from pathlib import Path

from shapecode.studies.drc.figures.method_styles import line_styles
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings

TITLES = {"error": "a mirrored map is wrong", "flips": "on landmarks, mirror images allowed"}


def run(scores: list[Path], abouts: list[Path], stem: Path, card: Path, settings: Settings) -> None:
    rows, figure = read_all(scores), new_figure(8, 3.4)
    panels, styles = figure.subplots(1, len(TITLES), sharey=True), line_styles(rows.method)
    for axes, (measure, title) in zip(panels, TITLES.items(), strict=True):
        for method, errors in rows[rows.measure == measure].groupby("method", sort=False):
            levels, style = (100 * errors.value).groupby(errors.noise), styles[method]
            means, spread = levels.mean(), levels.sem().fillna(0)
            axes.plot(means, marker="o", **style)
            axes.fill_between(
                means.index,
                means - spread,
                means + spread,
                color=style["color"],
                alpha=0.12,
                linewidth=0,
            )
        axes.set(title=title, xlabel="noise, in mean edge lengths")
    panels[0].set(ylabel="mean error × 100", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    save_figure(
        figure,
        "Error against noise",
        "Each line is a method's geodesic error as its meshes get noisier; lower is better. "
        f"It is measured on the same {levels.size().iloc[0]} pairs at each level, with one "
        "standard error shaded. Errors are measured on the clean meshes.",
        sets_note(read_sets(abouts), "pairs"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
