"""The paper's Table 3: point accuracy, and mean IoU, by category."""

from pathlib import Path

from shapecode.report.cells import MISSING
from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.text import listed
from shapecode.studies.unicode.annotated.notes import task_note
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.published import Published
from shapecode.studies.unicode.segmentation.methods import METHOD_COLUMNS, segmentation_methods

MEASURES = {"accuracy": "accuracy", "iou": "mIoU"}


def run(
    scores: list[Path],
    abouts: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
    every = read_all(scores)
    methods = segmentation_methods(Provenance.read(provenance))
    paper = Published(published)
    groups = [*every.groupby("label"), ("all shapes", every)]
    rows = []
    for measure, title in MEASURES.items():
        for category, group in groups:
            means = group.groupby(METHOD_COLUMNS)[measure].mean()
            rows.append([title, category, *(f"{100 * means[key]:.1f}" for key in methods.values())])
    rows.append(
        [
            "accuracy",
            "published, on ShapeNetPart",
            *(paper.cells("segmentation", key[0], key[-1])[0] for key in methods.values()),
        ]
    )
    table = Table(
        "Segmentation, % (the paper's Table 3)",
        "Accuracy is the share of points that get the right part, and mIoU the mean overlap of "
        "parts, both averaged over shapes. Higher is better. A column names a method and the "
        "representation that it encodes. The paper's heads decode each part from a model's code, "
        "and our point code reads that code at each point, beside its local features. "
        "The last two columns are baselines: the category's commonest label, "
        "and the labels of the training shape that is nearest by Chamfer distance. Also published "
        f"on ShapeNetPart: WUNet 90.24, ShapePFCN 89.00. {task_note(abouts, provenance)}",
        ["measure", "category", *methods],
        rows,
        [_finding(dict(zip(methods, rows[len(groups) - 1][2:], strict=True)), paper)],
    )
    write_table(table, stem, card)


def _finding(accuracy: dict[str, str], paper: Published) -> Finding:
    ours = next(title for title in accuracy if title.startswith("point code"))
    source = ours.partition(": ")[2]
    scores = [f"{accuracy[ours]}% with our point code"]
    if head := accuracy.get(f"joint: {source}"):
        scores.append(f"{head}% with the paper's head")
    scores.append(f"{accuracy['nearest shape']}% by copying the nearest shape's labels")
    (theirs,) = paper.cells("segmentation", "joint", source)
    return Finding(
        f"In segmentation from {source}, the share of points with the right part is "
        f"{listed(scores)}.",
        "" if theirs == MISSING else f"{theirs}% with the paper's head, on ShapeNetPart.",
    )


if __name__ == "__main__":
    run_as_command(run)
