"""DRC's Figure 8: the chosen anchors under noise."""

from pathlib import Path

from matplotlib.colors import to_rgba_array

from shapecode.studies.drc.examples import read_examples
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.matching.methods import matcher
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.meshes import GREY, show_lines, show_meshes
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: Settings
) -> None:
    (kept,) = map(read_examples, examples)
    method = min(kept.pairs, key=lambda pair: len(pair["anchors"]))["method"]  # DRC has just three
    pairs = [pair for pair in kept.pairs if pair["method"] == method]
    figure = new_figure(3.2 * len(pairs), 3.2)
    for axes, pair in zip(figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True):
        meshes = [kept.meshes[pair[end]] for end in ("source", "target")]
        drawn = [(mesh["vertices"], mesh["faces"], GREY) for mesh in meshes]
        pixels = show_meshes(axes, *drawn, title=f"noise {pair['noise']:g}")
        colours = to_rgba_array([f"C{index}" for index in range(len(pair["anchors"]))])
        show_lines(axes, pixels, pair["anchors"], colours, 55)
    save_figure(
        figure,
        "Anchors under noise (the DRC paper's Figure 8)",
        f"The points that {matcher(method).title} matches first, on the first pair. Noise is the "
        "standard deviation of each coordinate, in mean edge lengths.",
        sets_note(read_sets(abouts), None),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
