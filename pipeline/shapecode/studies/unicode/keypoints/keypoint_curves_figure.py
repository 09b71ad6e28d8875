"""The paper's Figure 7: the share of keypoints carried to within each distance of the truth."""

from itertools import cycle
from pathlib import Path

from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_all, read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.keypoints.methods import METHODS_NOTE, correspondence_methods
from shapecode.studies.unicode.provenance import Provenance

ACROSS = 4
STYLES = {"point code": "C2-", "bent onto peers": "C6-", "nearest in space": "k:"}
PAPER_STYLES = ("C3-", "C1-", "C0--", "C9--", "C4-.", "C5-.")  # in turn
PUBLISHED = {
    "shapeunicode": ("Shape Unicode, published", "0.3"),
    "lmvcnn": ("LMVCNN, published", "0.7"),
}


def run(
    curves: list[Path],
    published: Path,
    abouts: list[Path],
    provenance: Path,
    stem: Path,
    card: Path,
    settings: Settings,
) -> None:
    every, theirs = read_all(curves), read_rows(published)
    methods = correspondence_methods(Provenance.read(provenance))
    panels = every.groupby(["data", "label"], sort=False)
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure = new_figure(max(3.3 * across, 6), 3.6 * down)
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
        axes.legend(loc="best", fontsize=8)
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
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
