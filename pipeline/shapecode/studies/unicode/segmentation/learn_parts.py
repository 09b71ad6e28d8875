"""Train the point codes that `shapecode segment` uses, on every shape that has part labels."""

from pathlib import Path

import numpy as np

from shapecode.geometry.mass_layout import MassLayout
from shapecode.storage.codes import read_codes
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.training.devices import tune_process
from shapecode.training.point_code import Category, save_categories
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.studies.unicode.segmentation.fit_point_code import fit_category


def run(annotations: Path, codes: Path, parts: Path, settings: Settings) -> None:
    tune_process()
    shapes, stored, categories = Annotations.load(annotations), read_codes(codes), {}
    for name in np.unique(shapes.categories[shapes.splits != "test"]).tolist():
        rows = np.flatnonzero((shapes.categories == name) & (shapes.splits != "test"))
        head, used = fit_category(
            shapes,
            stored,
            shapes.features,
            rows,
            settings,
            settings["seed"],
        )
        layout = MassLayout.of(shapes.points[rows[: settings["max_shapes"]]])
        categories[name] = Category(head, shapes.part_names[used].tolist(), layout)
    save_categories(parts, categories, stored.model)


if __name__ == "__main__":
    run_as_command(run)
