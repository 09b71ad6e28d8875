"""The tables and figures of reconstruction."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.report.settings import FigureSettings
from shapecode.report.tables import MISSING, Table, write_table
from shapecode.representations import draw
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.translation import MAX_TRAINING, ONE_PIECE
from shapecode.support.types import Array

SHAPES_ACROSS = 3


def reconstruction_table(
    qualities: list[Path], baselines: Path, provenance: Path, stem: Path, card: Path
) -> None:
    """Quality of every reconstruction and translation."""
    facts, rows, simple = Provenance.read(provenance), [], read_rows(baselines)
    names = facts.representations
    models = [
        (facts.titles[one], read_rows(path)) for one, path in facts.by_variant(qualities).items()
    ]
    first = models[0][1]
    columns = [
        (name, one) for name in names for one in first.measure[first.target == name].unique()
    ]
    for title, paths in [*models, *simple.groupby("method", sort=False)]:
        means = paths.groupby(["source", "target", "measure"]).value.mean().map("{:#.4g}".format)
        if (paths.source == paths.target).all():
            cells = [means.get((name, name, measure), MISSING) for name, measure in columns]
            rows.append([f"{title}, from the same representation", *cells])
        else:
            rows += [
                [
                    f"{title}, from {source}",
                    *(means.get((source, *one), MISSING) for one in columns),
                ]
                for source in names
                if source in means
            ]
    used = f"{MAX_TRAINING:,} random" if facts.counts["train"] > MAX_TRAINING else "all"
    table = Table(
        "Reconstruction and translation quality",
        "Each row is a model and the representation that it encodes. Each column decodes that "
        "code, and compares the result with the true shape; an arrow shows which way is better. "
        "Figures are means over shapes. Chamfer adds the mean distances in both directions, not "
        "squared, where a shape's longest side is 1. Thin parts are under 3 cells thick. "
        f"The baselines have no network, and learn from {used} training shapes. One copies the "
        "nearest of them. The other is ridge regression from as many principal components as the "
        "code has numbers, tuned on validation shapes; it cannot give an unordered cloud. "
        + facts.note("test"),
        ["code", *(f"to {name}: {measure}" for name, measure in columns)],
        rows,
    )
    write_table(table, stem, card)


def blends_table(
    blends: list[Path], baselines: Path, provenance: Path, stem: Path, card: Path
) -> None:
    """Whether the middle between two codes decodes to a plausible shape."""
    facts, rows = Provenance.read(provenance), []
    models = [
        (f"{facts.titles[variant]}, {method}", pairs)
        for variant, path in facts.by_variant(blends).items()
        for method, pairs in read_rows(path).groupby("method", sort=False)
    ]
    for title, pairs in [*models, *read_rows(baselines).groupby("method")]:
        shares = pairs.one_piece.mean(), pairs.one_piece[pairs.same_class].mean()
        rows.append([title, *(f"{100 * share:.1f}" for share in (*shares, pairs.volume.median()))])
    table = Table(
        "Blends, %",
        f"Each of {len(pairs):,} random pairs of test shapes is encoded, and the code halfway "
        "between them is decoded to a solid. A straight blend is the paper's. A settled one is "
        "ours: it is moved halfway to the code of its own decoded cloud. "
        f"A solid is in one piece if {ONE_PIECE:.0%} of its cells "
        "are connected. Its volume is a share of the mean of the two true shapes' volumes, so a "
        "blend that fades or swells is far from 100. The linear model is that of the "
        "reconstruction table, and the last row measures one true shape of each pair. "
        + facts.note("test"),
        ["code", "in one piece", "in one piece, ends of one class", "median volume"],
        rows,
    )
    write_table(table, stem, card)


def glance_figure(
    examples: Path, provenance: Path, stem: Path, card: Path, settings: FigureSettings
) -> None:
    """The report's first picture: a few shapes, each translated to another representation."""
    arrays, facts = np.load(examples), Provenance.read(provenance)
    names, shapes = arrays["names"].tolist(), range(min(len(arrays["ids"]), SHAPES_ACROSS))
    ways = [(names[shape % len(names)], names[(shape - 1) % len(names)]) for shape in shapes]
    translated = [
        (source, arrays[f"input {source}"][shape], target, arrays[f"{source}>{target}"][shape])
        for shape, (source, target) in enumerate(ways)
    ]
    save_figure(
        translations_above_and_below(translated),
        "Shapes rebuilt from their codes",
        "Each random test shape at the top is encoded, and its code is decoded below it.",
        facts.model_note(facts.decoded, "test"),
        stem,
        card,
        settings.dpi,
    )


def translations_above_and_below(translated: list[tuple[str, Array, str, Array]]) -> Figure:
    """A column for each: the input's representation and raster, then the output's."""
    figure = new_figure(1.6 * len(translated), 3.5)
    columns = figure.subplots(2, len(translated), squeeze=False).T
    for (above, below), (source, given, target, decoded) in zip(columns, translated, strict=True):
        show_picture(above, draw(source, given), f"from {source}")
        show_picture(below, draw(target, decoded), f"↓ to {target}")
    return figure


def translations_figure(
    examples: Path, provenance: Path, stem: Path, card: Path, settings: FigureSettings
) -> None:
    """The paper's Figure 3: every encoder's code through every decoder."""
    arrays, facts = np.load(examples), Provenance.read(provenance)
    names, labels = arrays["names"].tolist(), arrays["labels"].tolist()
    across = min(len(labels), SHAPES_ACROSS)
    down = -(-len(labels) // across)
    figure = new_figure(1.3 * across * (len(names) + 1), down * (1.3 * len(names) + 0.4))
    blocks = figure.subfigures(down, across, wspace=0.04, squeeze=False).ravel()
    for shape, label in enumerate(labels):
        blocks[shape].suptitle(label, weight="bold")
        grid = blocks[shape].subplots(len(names), len(names) + 1, squeeze=False)
        for panels, source in zip(grid, names, strict=True):
            pictures = {"input": draw(source, arrays[f"input {source}"][shape])} | {
                f"to {target}": draw(target, arrays[f"{source}>{target}"][shape])
                for target in names
            }
            for axes, (title, picture) in zip(panels, pictures.items(), strict=True):
                show_picture(axes, picture, title if source == names[0] else "")
            panels[0].set_ylabel(f"from {source}")
    save_figure(
        figure,
        "Reconstructions and translations (the paper's Figure 3)",
        "Each row encodes one representation and decodes its code to all of them, so a good "
        "model makes the pictures of each column alike. "
        f"The shapes are picked at random: {', '.join(arrays['ids'])}.",
        facts.model_note(facts.decoded, "test"),
        stem,
        card,
        settings.dpi,
    )


def interpolation_figure(
    examples: Path, provenance: Path, stem: Path, card: Path, settings: FigureSettings
) -> None:
    """The paper's Figure 4: a straight line between two codes, decoded."""
    arrays, facts = np.load(examples), Provenance.read(provenance)
    names, labels = arrays["names"].tolist(), arrays["labels"]
    shares = np.linspace(0, 1, len(arrays[f"between {names[0]}"]))
    titles = [f"input: {labels[0]}", *(f"{share:.2f}" for share in shares), f"input: {labels[1]}"]
    rows = {name: (name, arrays[f"between {name}"]) for name in names}
    settled = ""
    if "settled" in arrays:
        rows[f"{names[0]}, settled"] = names[0], arrays["settled"]
        settled = " The last row is ours: each code moves towards that of its own decoded cloud."
    figure = new_figure(1.4 * len(titles), 1.4 * len(rows) + 0.2)
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    for panels, (label, (name, between)) in zip(grid, rows.items(), strict=True):
        start, end = arrays[f"input {name}"][:2]
        for axes, raster, title in zip(panels, [start, *between, end], titles, strict=True):
            show_picture(axes, draw(name, raster), title if label == names[0] else "")
        panels[0].set_ylabel(label)
    save_figure(
        figure,
        "Interpolation between two codes (the paper's Figure 4)",
        f"Two test shapes are encoded from {names[0]}. Each inner column decodes one code on the "
        "line between them to every representation; its heading is the share of the way." + settled,
        facts.model_note(facts.decoded, "test"),
        stem,
        card,
        settings.dpi,
    )


def completion_table(quality: Path, provenance: Path, stem: Path, card: Path) -> None:
    """How well a shape is rebuilt from one depth view."""
    facts, scores = Provenance.read(provenance), read_rows(quality)
    measures = list(scores.measure.unique())
    rows = [
        [str(method), *(f"{some.value[some.measure == one].mean():#.4g}" for one in measures)]
        for method, some in scores.groupby("method", sort=False)
    ]
    table = Table(
        "Completion from one depth view",
        f"Each of {scores.id.nunique():,} upright test shapes is seen once, from a random "
        "direction above the horizon. The noisy view is framed by its own box. The decoder is that "
        f"of {facts.titles[facts.lead]}. The baselines give the same view to the encoder of whole "
        "clouds, or copy the training shape that has the nearest view. " + facts.note("test"),
        ["method", *measures],
        rows,
    )
    write_table(table, stem, card)
