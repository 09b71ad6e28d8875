"""The figures and the table of training, and of the codes that it gives."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from shapecode.metrics.classification import accuracy
from shapecode.report.figures import new_figure, save_figure
from shapecode.report.settings import FigureSettings, TsneFigureSettings
from shapecode.report.tables import MISSING, Table, write_table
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
        facts.of(*facts.compared).note("test"),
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
        f"loss of decoded {name}": f"reconstruction .*>{name}" for name in facts.representations
    }
    terms |= {
        "embedding loss": "embedding",
        "classification loss": "classification .*",
        "linear layer's accuracy": "accuracy .*",
    }
    runs, kinds = list(map(read_json, summaries)), defaultdict(list)
    for index, run in enumerate(runs):
        kinds[_loss_definition(run)].append(index)
    figure = new_figure(2.2 * len(terms), 2.5 * len(kinds) + 0.8)
    grid = figure.subplots(len(kinds), len(terms), squeeze=False)
    legend = {
        facts.titles[run["variant"]]: Line2D([], [], color=f"C{at}") for at, run in enumerate(runs)
    }
    for panels, members in zip(grid, kinds.values(), strict=True):
        for index in members:
            history, last = read_rows(histories[index]), runs[index]["best_epoch"] - 1
            for axes, (title, pattern) in zip(panels, terms.items(), strict=True):
                axes.set(title=title, xlabel="epoch")
                axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
                for kind, dashes in DASHES.items():
                    rows = history[history.term.str.fullmatch(pattern) & (history.kind == kind)]
                    if rows.value.any():
                        style: Json = {"color": f"C{index}", "linewidth": 1.2}
                        kept = [last] if kind == "validation" else []
                        curve = rows.groupby("epoch").value.mean()
                        axes.plot(curve, f"o{dashes}", markevery=kept, **style)
    legend |= {
        kind: Line2D([], [], color="0.3", linestyle=dashes) for kind, dashes in DASHES.items()
    }
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=min(len(legend), 4))
    save_figure(
        figure,
        "Training curves",
        "Each colour is a model, and each panel a term of its loss, unweighted and averaged over "
        "its encoders. Lower is better, except for accuracy. "
        "A dot marks the epoch that was kept. Models whose terms are defined differently have rows "
        "of their own, which cannot be compared.",
        facts.note("train", "validation"),
        stem,
        card,
        settings.dpi,
    )


def _loss_definition(run: Json) -> str:
    return str(
        [run["model"]["decoders"], *map(run["training"].get, ("label_smoothing", "class_balance"))]
    )


def sweep_table(
    summaries: list[Path],
    histories: list[Path],
    predictions: list[Path],
    provenance: Path,
    swept: Json,
    stem: Path,
    card: Path,
) -> None:
    """A row for each run of a sweep. `swept` has each one's values, as text."""
    facts, rows = Provenance.read(provenance), []
    keys = list(dict.fromkeys(key for values in swept.values() for key in values))
    splits = (
        [] if not predictions else ["test"] if facts.cross_validated else ["validation", "test"]
    )
    for at, run in enumerate(map(read_json, summaries)):
        history = read_rows(histories[at]).query(
            f"kind == 'validation' and epoch == {run['best_epoch']}"
        )
        losses = (
            history.value[history.term.str.endswith(f">{name}")] for name in facts.representations
        )
        cells = [f"{one.mean():.4f}" for one in losses]
        for split in splits:
            judged = read_rows(predictions[at]).query(f"split == '{split}'")
            cells.append(f"{100 * accuracy(judged.label, judged.predicted):.2f}")
        values = (swept[run["variant"]].get(key, MISSING) for key in keys)
        rows.append([facts.titles[run["variant"]], *values, *cells, f"{run['seconds'] / 60:.1f}"])
    table = Table(
        "Sweep",
        "Each row is a model with one combination of the swept values. The losses are those of "
        "decoding validation shapes at the kept epoch, and compare only between like decoders. "
        "Accuracy is a mean over the representations. Choose by the validation columns. "
        + facts.of(*swept).class_note("train", "validation"),
        [
            "variant",
            *keys,
            *(f"validation loss: {name}" for name in facts.representations),
            *(f"{split} accuracy, %" for split in splits),
            "minutes",
        ],
        rows,
    )
    write_table(table, stem, card)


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
