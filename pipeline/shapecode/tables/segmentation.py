"""The paper's Table 3: point accuracy, and mean IoU, by category."""

from pathlib import Path

from shapecode.storage.provenance import Provenance
from shapecode.storage.records import read_all
from shapecode.storage.task_methods import METHOD_COLUMNS, segmentation_methods
from shapecode.storage.task_notes import task_note
from shapecode.support.command import run_as_command
from shapecode.tables.writing import MISSING, Table, write_table

# Table 3 of Muralikrishnan et al., CVPR 2019.
PUBLISHED = {
    **{"joint: points": "86.73", "joint: voxels": "87.26", "joint: views": "86.79"},
    **{"solo: points": "85.73", "solo: voxels": "85.05"},
}
MEASURES = {"accuracy": "accuracy", "iou": "mIoU"}


def run(scores: list[Path], abouts: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    every = read_all(scores)
    methods = segmentation_methods(Provenance.read(provenance).representations, set(every.owner))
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
            *(PUBLISHED.get(title, MISSING) for title in methods),
        ]
    )
    table = Table(
        "Segmentation, % (the paper's Table 3)",
        "Means over shapes. A point code, our own, joins local features with the code from the "
        "representation named. The last two columns are baselines: the category's commonest label, "
        "and the labels of the training shape that is nearest by Chamfer distance. Also published "
        f"on ShapeNetPart: WUNet 90.24, ShapePFCN 89.00. {task_note(abouts, provenance)}",
        ["measure", "category", *methods],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
