"""DRC's Figures 1 and 11: each method's matches on the first pair of each set."""

from pathlib import Path

from shapecode.studies.drc.examples import read_examples
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.matching.methods import matcher
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.meshes import show_match
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: Settings
) -> None:
    sets, rows = read_sets(abouts), [read_examples(path) for path in examples]
    figure = new_figure(3.8 * len(rows[0].pairs), 2.3 * len(rows))
    grid = figure.subplots(len(rows), len(rows[0].pairs), squeeze=False)
    for panels, kept in zip(grid, rows, strict=True):
        for axes, pair in zip(panels, kept.pairs, strict=True):
            meshes = (kept.meshes[pair[end]] for end in ("source", "target"))
            source, target = ((mesh["vertices"], mesh["faces"]) for mesh in meshes)
            title = f"{sets[kept.set]['title']}: {matcher(pair['method']).title}"
            show_match(axes, source, target, pair["dense"], pair["sparse"], pair["anchors"], title)
    save_figure(
        figure,
        "Matches (the DRC paper's Figures 1 and 11)",
        "Each panel is one method on the first pair of a set, not a chosen one. Each vertex of the "
        "source, on the left, takes the colour of its match, so a good map colours both shapes "
        "alike. Large dots are the points that a method matches first, and small ones some of "
        "those that follow.",
        sets_note(sets, None),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
