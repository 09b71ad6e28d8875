"""Part labels on one test shape of each category."""

from pathlib import Path

from matplotlib import colormaps

from shapecode.geometry.balls import draw_balls
from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.annotated.examples import categories_of, read_examples
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.segmentation.methods import segmentation_methods


def run(
    examples: list[Path],
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
    (arrays,) = read_examples(examples).values()
    facts, categories = Provenance.read(provenance), categories_of(arrays)
    names, methods = facts.representations, segmentation_methods(facts)
    # Point codes hardly depend on where the shape's code came from.
    for title in ("commonest label", *(f"point code: {name}" for name in names[1:])):
        del methods[title]
    figure = new_figure(1.4 * (len(methods) + 1), 1.45 * len(categories) + 0.3)
    grid = figure.subplots(len(categories), len(methods) + 1, squeeze=False)
    for panels, category in zip(grid, categories, strict=True):
        points, truth = (arrays[f"{key}/{category}"] for key in ("cloud", "truth"))
        labelled = {"truth": truth} | {
            title: arrays["/".join([*key, category])] for title, key in methods.items()
        }
        for axes, (title, labels) in zip(panels, labelled.items(), strict=True):
            picture = draw_balls(points, colormaps["tab10"](labels % 10)[:, :3])
            show_picture(axes, picture, title if category == categories[0] else "")
            axes.set_xlabel(
                "" if title == "truth" else f"{(labels == truth).mean():.0%}", labelpad=0
            )
        panels[0].set_ylabel(category)
    save_figure(
        figure,
        "Segmentation",
        "Each row is the first test shape of a category, not a chosen one, coloured by part. The "
        "true parts come first. Under each method's labels stands the share of points that it got "
        "right.",
        task_note(abouts, provenance),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
