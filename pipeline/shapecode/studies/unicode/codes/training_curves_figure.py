"""Each term of the loss, epoch by epoch."""

from pathlib import Path

from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_json, read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance

DASHES: Settings = {"train": ":", "validation": "-"}


def run(
    histories: list[Path],
    summaries: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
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
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
