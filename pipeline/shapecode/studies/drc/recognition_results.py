"""The figures and the table of DRC's feature points and their labels."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D

from shapecode.matching.analysis import SIGNATURE_COLUMNS, TIMES
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.meshes import GREY, show_dots, show_meshes
from shapecode.report.settings import FigureSettings
from shapecode.report.tables import MISSING, Finding, Table, write_table
from shapecode.storage.records import read_all, read_rows
from shapecode.studies.drc.drawing import PART_COLOURS, gallery
from shapecode.studies.drc.files import read_sets, sets_note

SHOWN_TIME = 4
PUBLISHED = "100% on clean meshes."
SVMS = {
    "mesh": "trained without this mesh",
    "class": "trained without its class",
    "shipped": "trained on generated creatures",
}


def feature_points_figure(
    examples: list[Path], abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """DRC's Figure 3: detected feature points."""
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
        settings.dpi,
    )


def signatures_figure(
    examples: list[Path],
    features: list[Path],
    abouts: list[Path],
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """DRC's Figure 4: heat kernel signatures."""
    figure, panels, (plot,) = gallery(examples, spare=1)
    scale = ScalarMappable(LogNorm(0.5, 8), "plasma")
    for axes, _, name, mesh in panels:
        colours = scale.to_rgba(np.exp(mesh["heat"][:, SHOWN_TIME].astype(float)))[:, :3]
        show_meshes(axes, (mesh["vertices"], mesh["faces"], colours), title=name)
    label = f"signature at t = {TIMES[SHOWN_TIME]:.3f}"
    ticks = [0.5, 1, 2, 4, 8]
    bar = figure.colorbar(
        scale, ax=figure.axes, shrink=0.6, label=label, ticks=ticks, format="{x:g}"
    )
    bar.minorticks_off()
    for part, points in read_all(features).groupby("part"):
        low, middle, high = np.quantile(points[SIGNATURE_COLUMNS], [0.1, 0.5, 0.9], axis=0)
        colour = "0.4" if part == "body" else PART_COLOURS[part]
        plot.fill_between(np.log10(TIMES), low, high, color=colour, alpha=0.2, linewidth=0)
        plot.plot(np.log10(TIMES), middle, color=colour, label=part)
    plot.set(xlabel="log₁₀ t", title="ln signature, by true part")
    plot.legend(fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=3)
    save_figure(
        figure,
        "Heat kernel signatures (the DRC paper's Figure 4)",
        "The descriptor from which DRC recognises parts. The meshes, the first of each class, show "
        "it at one diffusion time. The plot shows it over time at all feature points, as the "
        "median and the 10th to 90th percentiles; parts whose bands lie apart are easy to tell "
        "apart.",
        sets_note(read_sets(abouts), "meshes"),
        stem,
        card,
        settings.dpi,
    )


def svm_grid_figure(
    grid: Path, abouts: list[Path], stem: Path, card: Path, settings: FigureSettings
) -> None:
    """DRC's Figure 5: cross-validated accuracy over the SVM's grid."""
    rows = read_rows(grid)
    table, best = (
        rows.pivot(index="C", columns="gamma", values="accuracy"),
        rows.loc[rows.accuracy.idxmax()],
    )
    figure = new_figure(5.6, 4.4)
    axes = figure.add_subplot()
    cells = axes.pcolormesh(table.columns, table.index, 100 * table.to_numpy(), shading="nearest")
    axes.plot(best.gamma, best.C, "*", color="C3", markersize=13, clip_on=False)
    title = f"best: {best.accuracy:.1%} at log₂ C = {best.C:g}, log₂ γ = {best.gamma:g}"
    axes.set(xlabel="log₂ γ", ylabel="log₂ C", title=title)
    figure.colorbar(cells, label="accuracy, %")
    save_figure(
        figure,
        "The SVM's grid (the DRC paper's Figure 5)",
        "The accuracy of DRC's labels for each setting of its SVM, cross-validated over meshes. "
        "The star marks the best. "
        "The paper's published choice is log₂ C = −1 and log₂ γ = −5, "
        "for signatures whose scaling we do not know.",
        sets_note(read_sets(abouts), "meshes"),
        stem,
        card,
        settings.dpi,
    )


def labels_figure(
    examples: list[Path],
    predictions: Path,
    abouts: list[Path],
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """DRC's Figure 6: recognised labels."""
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
        settings.dpi,
    )


def label_accuracy_table(predictions: Path, abouts: list[Path], stem: Path, card: Path) -> None:
    """DRC's Table 1: how often a feature point gets its true label."""
    sets, predicted = read_sets(abouts), read_rows(predictions)
    rows = []
    for name, about in sets.items():
        every = predicted[predicted.set == name]
        for title, points in (("all", every), ("not on the body", every[every.part != "body"])):
            count = str((points.svm == "mesh").sum())
            rows.append(
                [about["title"], title, count, *(_share(points[points.svm == svm]) for svm in SVMS)]
            )
    table = Table(
        "Label accuracy, % (the DRC paper's Table 1)",
        "DRC's support vector machine (SVM) labels each feature point as head, hand, foot, tail or "
        "body, and the table says how often it is right. The first two SVMs learn from the sets "
        "with landmarks, less the mesh's fold or its whole class. The third is the one that "
        f"the match command uses. Published: {PUBLISHED} {sets_note(sets, 'meshes')}",
        ["data", "feature points", "count", *SVMS.values()],
        rows,
        [_finding(*rows[0])],
    )
    write_table(table, stem, card)


def _finding(
    title: str, _points: str, _count: str, by_mesh: str, by_class: str, _shipped: str
) -> Finding:
    harder = f", and {by_class}% if it has not seen their class" if by_class != MISSING else ""
    return Finding(
        f"On {title}, DRC labels {by_mesh}% of feature points correctly{harder}.", PUBLISHED
    )


def _share(points: pd.DataFrame) -> str:
    return f"{100 * (points.part == points.predicted).mean():.1f}" if len(points) else MISSING
