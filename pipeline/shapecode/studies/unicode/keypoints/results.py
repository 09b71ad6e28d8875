"""The tables and figures of keypoint correspondence."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D

from shapecode.geometry.shading import draw_balls, pixels_of
from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.report.meshes import GREY, show_dots
from shapecode.report.settings import FigureSettings
from shapecode.report.tables import Finding, Table, write_table
from shapecode.representations import having
from shapecode.storage.codes import ALL
from shapecode.storage.records import read_all, read_rows
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.annotated.annotations import categories_of, read_examples, task_note
from shapecode.studies.unicode.captions import transfer_table
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.text import listed

METHODS_NOTE = (
    "A method that is named after a model and a representation is the paper's head on that code. "
    "The point code and bending onto peers, which are training shapes, are ours. Nearest in space, "
    "the baseline, takes the target's point at the same position."
)
WITHIN = 0.05
ACROSS = 4
STYLES = {"point code": "C2-", "bent onto peers": "C6-", "nearest in space": "k:"}
PAPER_STYLES = ("C3-", "C1-", "C0--", "C9--", "C4-.", "C5-.")  # in turn
PUBLISHED = {
    "shapeunicode": ("Shape Unicode, published", "0.3"),
    "lmvcnn": ("LMVCNN, published", "0.7"),
}


def correspondence_methods(facts: Provenance) -> dict[str, tuple[str, ...]]:
    """By title: the variant, what it trained on and what it is tested on."""
    inputs = sorted(having("locate", facts.representations))
    methods: dict[str, tuple[str, ...]] = {
        f"{variant}: {name}": (variant, ALL if aligned else name, name)
        for variant, aligned in facts.paper_heads
        for name in inputs
    }
    methods["point code"] = (LOCAL, ALL, (inputs or facts.representations)[0])
    methods["bent onto peers"] = (LOCAL, "bent", "")
    methods["nearest in space"] = (LOCAL, "space", "")
    return methods


def correspondence_table(
    curves: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path
) -> None:
    """Keypoint transfer in figures, by category."""
    every, rows = read_all(curves), []
    methods = correspondence_methods(Provenance.read(provenance))
    for about, group in every.groupby(["data", "label", "teacher", "shapes"], sort=False):
        means = group.groupby(["variant", "trained_on", "tested_on"])["mean"].first()
        rows.append([*map(str, about), *(f"{100 * means[key]:.2f}" for key in methods.values())])
    table = Table(
        "Keypoint error × 100",
        "Each shape's keypoints are carried to every other shape of its category. The error is "
        "the mean distance to the true keypoint, over the diagonal of the target's box. Lower is "
        f"better. {METHODS_NOTE} " + task_note(abouts, provenance),
        ["data", "category", "trained on", "shapes", *methods],
        rows,
        [_finding(list(methods), rows)],
    )
    write_table(table, stem, card)


def _finding(methods: list[str], rows: list[list[str]]) -> Finding:
    means = np.array([row[-len(methods) :] for row in rows], float).mean(axis=0)
    ways = {
        "bent onto peers": "bending onto peers (ours)",
        "joint: points": "the paper's head",
        "nearest in space": "the nearest point in space",
    }
    errors = {way: means[methods.index(key)] for key, way in ways.items() if key in methods}
    told = listed(f"{error:.1f} by {way}" for way, error in errors.items())
    return Finding(
        f"Keypoints carried between shapes have a mean error × 100 of {told}, averaged "
        "over categories.",
        task="keypoint correspondence",
        scores={way: -error for way, error in errors.items()},
    )


def transfer_correspondence_table(
    curves: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path
) -> None:
    """Point descriptors trained on one representation and tested on the others."""
    every = read_all(curves)
    within = every[(every.error.round(3) == WITHIN) & (every.variant != LOCAL)]
    scores = {
        variant: rows.groupby(["trained_on", "tested_on"]).share.mean()
        for variant, rows in within.groupby("variant")
    }
    caption = (
        f"Keypoints within {WITHIN}, averaged over categories. {task_note(abouts, provenance)}"
    )
    facts = Provenance.read(provenance)
    write_table(transfer_table("correspondence", caption, facts, scores), stem, card)


def keypoint_curves_figure(
    curves: list[Path],
    published: Path,
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """The paper's Figure 7: the share of keypoints carried to within each distance of the truth."""
    every, theirs = read_all(curves), read_rows(published)
    methods = correspondence_methods(Provenance.read(provenance))
    panels = every.groupby(["data", "label"], sort=False)
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure, legend = new_figure(max(3.3 * across, 6), 3.2 * down + 0.7), dict[str, Line2D]()
    for index, ((data, _), rows) in enumerate(panels):
        axes, row = figure.add_subplot(down, across, index + 1), rows.iloc[0]
        for style, (title, key) in zip(cycle(PAPER_STYLES), methods.items()):
            curve = rows.groupby(["variant", "trained_on", "tested_on"]).get_group(key)
            axes.plot(curve.error, 100 * curve.share, STYLES.get(title, style), label=title)
        for method, (title, grey) in PUBLISHED.items() if data == "BHCP" else []:
            curve = theirs[
                (theirs.method == method) & (theirs.category == row.label.removeprefix("air"))
            ]
            axes.plot(curve.threshold, 100 * curve.fraction_correct, "-.", color=grey, label=title)
        borrowed = f"\ntrained on {row.teacher}" if row.teacher != row.label else ""
        axes.set(
            title=f"{data}: {row.label}, {row.shapes} shapes{borrowed}",
            xlim=(0, 0.25),
            ylim=(0, 100),
        )
        axes.set(xlabel="error / box diagonal", ylabel="keypoints within, %")
        axes.grid(color="0.92")
        legend |= {str(line.get_label()): line for line in axes.lines}
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=max(across, 2) + 1)
    save_figure(
        figure,
        "Keypoint correspondence (the paper's Figure 7)",
        "Each curve gives the share of keypoints that land within an error of the true one, over "
        f"all ordered pairs of shapes, so higher is better. {METHODS_NOTE} "
        "No keypoint is used in training. Published curves, drawn for "
        "BHCP only, are as Liu and Liu's implicit-correspondence repository gives them.",
        task_note(abouts, provenance),
        stem,
        card,
        settings.dpi,
    )


def keypoint_matches_figure(
    examples: list[Path],
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """One shape's keypoints carried to another."""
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
        settings.dpi,
    )
