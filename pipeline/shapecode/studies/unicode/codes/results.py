"""The figures and the table of training, and of the codes that it gives."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from shapecode.report.figures import new_figure, save_figure
from shapecode.report.settings import FigureSettings, TsneFigureSettings
from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_json, read_rows
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.types import Json

MARKERS = "os^Dv*"
NO_LABEL: Json = {"color": "0.5"}
DASHES: Json = {"train": ":", "validation": "-"}


def tsne_figure(
    layouts: list[Path], provenance: Path, stem: Path, card: Path, settings: TsneFigureSettings
) -> None:
    """The paper's Figure 2: t-SNE of the test codes."""
    facts = Provenance.read(provenance)
    names = facts.representations
    styles: dict[str, Json] = {
        label: {
            "color": colormaps["tab10"](index % 10),
            "marker": MARKERS[index // 10 % len(MARKERS)],
        }
        for index, label in enumerate(facts.classes)
    }
    figure = new_figure(3.2 * len(names) + 1.3, 3.2 * len(layouts))
    grid = figure.subplots(len(layouts), len(names), sharex="row", sharey="row", squeeze=False)
    for panels, (variant, path) in zip(grid, facts.by_variant(layouts).items(), strict=True):
        layout = read_rows(path)
        panels[0].set_ylabel(facts.titles[variant], size=11)
        for axes, name in zip(panels, names, strict=True):
            for label, dots in layout[layout.source == name].groupby("label"):
                axes.scatter(
                    dots.x,
                    dots.y,
                    s=settings.marker_size,
                    linewidths=0,
                    **styles.get(label, NO_LABEL),
                )
            axes.set(xticks=[], yticks=[], title=f"from {name}" if path == layouts[0] else "")
            axes.spines[:].set(visible=True, color="0.8")
    handles = [Line2D([], [], linestyle="", **style) for style in styles.values()]
    columns = int(np.ceil(len(handles) / 28))
    if 0 < len(handles) <= 10 * len(MARKERS):  # beyond that, styles repeat
        figure.legend(handles, facts.classes, loc="outside right center", ncols=columns)
    save_figure(
        figure,
        "t-SNE of the test codes (the paper's Figure 2)",
        f"Each row is one model's t-SNE of {layout.id.nunique():,} shapes' codes from all "
        "representations, "
        "so its panels share axes. Codes that agree fall in the same place in each panel.",
        facts.note("test"),
        stem,
        card,
        settings.dpi,
    )


def training_curves_figure(
    histories: list[Path],
    summaries: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: FigureSettings,
) -> None:
    """Each term of the loss, epoch by epoch."""
    facts = Provenance.read(provenance)
    terms = {
        f"distance of decoded {name}": f"reconstruction .*>{name}" for name in facts.representations
    }
    terms |= {
        "embedding loss": "embedding",
        "classification loss": "classification .*",
        "accuracy of the linear layer": "accuracy .*",
    }
    figure = new_figure(11, 6.2)
    panels = figure.subplots(2, -(-len(terms) // 2)).ravel()
    legend = {}
    for index, (path, summary) in enumerate(zip(histories, map(read_json, summaries), strict=True)):
        history, colour = read_rows(path), f"C{index}"
        legend[facts.titles[summary["variant"]]] = Line2D([], [], color=colour)
        for axes, (title, pattern) in zip(panels, terms.items(), strict=False):
            axes.set(title=title, xlabel="epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            for kind, dashes in DASHES.items():
                rows = history[history.term.str.fullmatch(pattern) & (history.kind == kind)]
                if rows.value.any():
                    kept = [summary["best_epoch"] - 1] if kind == "validation" else []
                    curve = rows.groupby("epoch").value.mean()
                    axes.plot(curve, f"o{dashes}", color=colour, markevery=kept, linewidth=1.2)
    legend |= {
        kind: Line2D([], [], color="0.3", linestyle=dashes) for kind, dashes in DASHES.items()
    }
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(legend))
    save_figure(
        figure,
        "Training curves",
        "Each colour is a model, and each panel a term of its loss, unweighted and averaged over "
        "its encoders. Lower is better, except for accuracy. "
        "A dot marks the epoch that was kept.",
        facts.note("train", "validation"),
        stem,
        card,
        settings.dpi,
    )


def training_table(summaries: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    """What each variant cost, and which epoch was kept."""
    facts = Provenance.read(provenance)
    rows = [
        [
            facts.titles[summary["variant"]],
            f"{summary['parameters'] / 1e6:.1f}",
            str(summary["training"]["epochs"]),
            str(summary["best_epoch"]),
            "the last" if summary["training"].get("schedule") == "cosine" else "best on validation",
            f"{summary['seconds'] / 60:.1f}",
        ]
        for summary in map(read_json, summaries)
    ]
    table = Table(
        "Training runs",
        "Each row is a model. One with a constant learning rate keeps the epoch that was best on "
        "the validation split, and one whose rate falls to zero keeps its last. "
        + facts.note("train", "validation"),
        ["variant", "parameters, millions", "epochs", "epoch kept", "chosen as", "minutes"],
        rows,
    )
    write_table(table, stem, card)
