"""DRC's Figure 6: recognised labels."""

from pathlib import Path

from matplotlib.lines import Line2D

from shapecode.studies.drc.figures.gallery import PART_COLOURS, gallery
from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import save_figure
from shapecode.report.meshes import GREY, show_dots, show_meshes
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(
    examples: list[Path],
    predictions: Path,
    abouts: list[Path],
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
    figure, panels, _ = gallery(examples)
    predicted = read_rows(predictions).query("svm == 'mesh'").groupby(["set", "mesh"])
    for axes, set_name, name, mesh in panels:
        points = predicted.get_group((set_name, name))
        (pixels,) = show_meshes(axes, (mesh["vertices"], mesh["faces"], GREY), title=name)
        show_dots(axes, pixels[points.vertex], points.predicted.map(PART_COLOURS).tolist(), 60)
        wrong = pixels[points.vertex[points.predicted != points.part]]
        axes.scatter(
            wrong[:, 0],
            wrong[:, 1],
            s=120,
            c="black",
            marker="x",
            linewidths=1,
            zorder=4,
            clip_on=False,
        )
    handles = [
        Line2D([], [], linestyle="", marker="o", color=fill, mec="black")
        for fill in PART_COLOURS.values()
    ]
    handles.append(Line2D([], [], linestyle="", marker="x", color="black"))
    figure.legend(handles, [*PART_COLOURS, "wrong"], loc="outside upper center", ncols=len(handles))
    save_figure(
        figure,
        "Recognised labels (the DRC paper's Figure 6)",
        "DRC's label for each feature point on the first mesh of each class, from an SVM that was "
        "not trained on that mesh. A cross marks a wrong label.",
        sets_note(read_sets(abouts), None),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
