"""The tables and the figure of segmentation."""

from pathlib import Path

import pandas as pd
from matplotlib import colormaps

from shapecode.geometry.shading import draw_balls
from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.report.settings import FigureSettings
from shapecode.report.tables import MISSING, Finding, Table, write_table
from shapecode.storage.records import read_all, read_json, read_rows
from shapecode.studies.unicode.annotated.annotations import categories_of, read_examples, task_note
from shapecode.studies.unicode.captions import Published, transfer_table
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.segmentation.methods import METHOD_COLUMNS, segmentation_methods
from shapecode.support.text import listed

MEASURES = {"accuracy": "accuracy", "iou": "mIoU"}


def segmentation_table(
    scores: list[Path],
    abouts: list[Path],
    external: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
    """The paper's Table 3: point accuracy, and mean IoU, by category."""
    every = read_all(scores)
    methods = segmentation_methods(Provenance.read(provenance))
    paper = Published(published)
    groups = [*every.groupby("label"), ("all shapes", every)]
    others = dict(iter(read_rows(external[0]).groupby("title", sort=False))) if external else {}
    rows = []
    for measure, title in MEASURES.items():
        for category, group in groups:
            means = group.groupby(METHOD_COLUMNS)[measure].mean()
            cells = [100 * means[key] for key in methods.values()]
            # On our own test shapes, and only if the method has labelled them all.
            for theirs in others.values():
                values = theirs.set_index("id")[measure].reindex(group.id.unique())
                cells.append(100 * values.mean(skipna=False))
            rows.append(
                [title, category, *(MISSING if pd.isna(one) else f"{one:.1f}" for one in cells)]
            )
    rows.append(
        [
            "accuracy",
            "published, on ShapeNetPart",
            *(paper.cells("segmentation", key[0], key[-1])[0] for key in methods.values()),
            *[MISSING] * len(others),
        ]
    )
    table = Table(
        "Segmentation, % (the paper's Table 3)",
        "Accuracy is the share of points that get the right part, and mIoU the mean overlap of "
        "parts, both averaged over shapes. Higher is better. A column names a method and the "
        "representation that it encodes. The paper's heads decode each part from a model's code, "
        "and our point code reads that code at each point, beside its local features. "
        "Two columns are baselines: the category's commonest label, "
        "and the labels of the training shape that is nearest by Chamfer distance. Also published "
        f"on ShapeNetPart: WUNet 90.24, ShapePFCN 89.00. {task_note(abouts, provenance)}",
        ["measure", "category", *methods, *others],
        rows,
        [
            _finding(
                dict(zip(methods, rows[len(groups) - 1][2:], strict=False)),
                paper,
                read_json(abouts[0])["title"],
            )
        ],
    )
    write_table(table, stem, card)


def _finding(accuracy: dict[str, str], paper: Published, data: str) -> Finding:
    ours = next(title for title in accuracy if title.startswith("point code"))
    source = ours.partition(": ")[2]
    ways = {
        ours: "our point code",
        f"joint: {source}": "the paper's head",
        "nearest shape": "the nearest shape's labels",
    }
    scores = {way: accuracy[key] for key, way in ways.items() if key in accuracy}
    told = listed(f"{score}% with {way}" for way, score in scores.items())
    differ = "" if data == "ShapeNetPart" else " The data differ, so these do not compare."
    (theirs,) = paper.cells("segmentation", "joint", source)
    return Finding(
        f"In segmentation of {data} from {source}, the share of points with the right part is "
        f"{told}.",
        "" if theirs == MISSING else f"{theirs}% with the paper's head, on ShapeNetPart.{differ}",
        "segmentation",
        {way: float(score) for way, score in scores.items()},
    )


def transfer_segmentation_table(
    scores: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path
) -> None:
    """Part decoders trained on one representation and tested on the others."""
    shares = {
        variant: rows.groupby(["trained_on", "tested_on"]).accuracy.mean()
        for variant, rows in read_all(scores).query("head == 'cloud'").groupby("variant")
    }
    caption = f"Point accuracy over all shapes. {task_note(abouts, provenance)}"
    facts = Provenance.read(provenance)
    write_table(transfer_table("segmentation", caption, facts, shares), stem, card)


def segmentation_figure(
    examples: list[Path],
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """Part labels on one test shape of each category."""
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
        settings.dpi,
    )
