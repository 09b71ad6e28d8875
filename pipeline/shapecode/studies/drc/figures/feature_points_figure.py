"""DRC's Figure 3: detected feature points."""

from pathlib import Path

from shapecode.studies.drc.figures.gallery import gallery
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import save_figure
from shapecode.report.meshes import GREY, show_dots, show_meshes
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: Settings
) -> None:
    figure, panels, _ = gallery(examples)
    for axes, _, name, mesh in panels:
        title = f"{name}: {len(mesh['features'])} points"
        (pixels,) = show_meshes(axes, (mesh["vertices"], mesh["faces"], GREY), title=title)
        show_dots(axes, pixels[mesh["features"][:1]], "gold")
        show_dots(axes, pixels[mesh["features"][1:]], "C3")
    save_figure(
        figure,
        "Feature points (the DRC paper's Figure 3)",
        "The points that DRC detects on the first mesh of each class, which should lie on the ends "
        "of its limbs. The yellow one is the core, the most central point. Points on the far side "
        "are drawn too.",
        sets_note(read_sets(abouts), None),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
