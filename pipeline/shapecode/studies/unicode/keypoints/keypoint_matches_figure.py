"""One shape's keypoints carried to another."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps

from shapecode.geometry.balls import draw_balls
from shapecode.geometry.shading import pixels_of
from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.report.meshes import GREY, show_dots
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.annotated.examples import categories_of, read_examples
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.keypoints.methods import correspondence_methods
from shapecode.studies.unicode.provenance import Provenance


def run(
    examples: list[Path],
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
    sets = list(read_examples(examples).values())
    methods = correspondence_methods(Provenance.read(provenance))
    rows = [(category, arrays) for arrays in sets for category in categories_of(arrays)]
    figure = new_figure(1.9 * (len(methods) + 2), 1.8 * len(rows) + 0.3)
    grid = figure.subplots(len(rows), len(methods) + 2, squeeze=False)
    for panels, (category, arrays) in zip(grid, rows, strict=True):
        clouds, keypoints = (arrays[f"{key}/{category}"] for key in ("cloud", "keypoints"))
        source, target = (draw_balls(cloud, GREY) for cloud in clouds)
        shown = {"source": keypoints[0], "target: truth": keypoints[1]} | {
            title: arrays["/".join([*key, category])] for title, key in methods.items()
        }
        colours = colormaps["turbo"](np.linspace(0, 1, keypoints.shape[1]))
        for axes, (title, points) in zip(panels, shown.items(), strict=True):
            show_picture(axes, source if title == "source" else target, title)
            show_dots(axes, pixels_of(points), colours, 28)
        panels[0].set_ylabel(category)
    save_figure(
        figure,
        "Keypoint matches",
        "Each row carries the keypoints of a category's first test shape to its second. A keypoint "
        "keeps its colour, so a good method's picture looks like the truth.",
        task_note(abouts, provenance),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
