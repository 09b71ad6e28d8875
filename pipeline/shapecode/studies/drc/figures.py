"""The figures that compare the matchers."""

from pathlib import Path

from matplotlib.colors import to_rgba_array

from shapecode.matching.methods import matcher
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.meshes import GREY, show_lines, show_match, show_meshes
from shapecode.report.settings import FigureSettings
from shapecode.storage.records import read_all
from shapecode.studies.drc.drawing import line_styles
from shapecode.studies.drc.files import read_examples, read_sets, sets_note

ACROSS = 4
SUFFIXES = {"error": "", "flips": ",\nmirror images allowed"}
TITLES = {"error": "a mirrored map is wrong", "flips": "on landmarks, mirror images allowed"}


def error_curves_figure(
    curves: list[Path], abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """DRC's Figures 9 and 10: the share of matches within each geodesic error."""
    sets, every = read_sets(abouts), read_all(curves)
    panels, styles = every.groupby(["set", "measure"], sort=False), line_styles(every.method)
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure, legend = new_figure(max(3 * across, 6), 2.8 * down + 0.4), {}
    for index, ((name, measure), rows) in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        for method, curve in rows.groupby("method", sort=False):
            (legend[method],) = axes.plot(curve.error, 100 * curve.share, **styles[method])
        axes.set(title=sets[name]["title"] + SUFFIXES[measure], xlim=(0, 0.25), ylim=(0, 100))
        axes.set(
            xlabel="geodesic error / √area", ylabel="" if index % across else "matches within, %"
        )
        axes.grid(color="0.92")
    figure.legend(
        handles=list(legend.values()),
        loc="outside upper center",
        ncols=min(len(legend), across + 1),
    )
    save_figure(
        figure,
        "Error curves (the DRC paper's Figures 9 and 10)",
        "Each curve gives the share of a method's matches that land within a geodesic error of the "
        "true one, so higher is better. It counts 1,024 points a pair, or all known matches if a "
        "set has only some. Where mirror images are allowed it counts landmarks, against the "
        "better of the true and the mirrored answer for each pair.",
        sets_note(sets, "pairs"),
        stem,
        card,
        settings.dpi,
    )


def matches_figure(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """DRC's Figures 1 and 11: each method's matches on the first pair of each set."""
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
        settings.dpi,
    )


def noise_error_figure(
    scores: list[Path], abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """Error against added noise."""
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
    count = int(levels.size().iloc[0])
    panels[0].set(ylabel="mean error × 100", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    save_figure(
        figure,
        "Error against noise",
        "Each line is a method's geodesic error as its meshes get noisier; lower is better. "
        f"It is measured on the same {f'{count} pairs' if count > 1 else 'pair'} at each level"
        f"{', with one standard error shaded' if count > 1 else ''}. "
        "Errors are measured on the clean meshes.",
        sets_note(read_sets(abouts), "pairs"),
        stem,
        card,
        settings.dpi,
    )


def noise_triplets_figure(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """DRC's Figure 8: the chosen anchors under noise."""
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
        settings.dpi,
    )
