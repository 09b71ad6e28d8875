"""The paper's Figure 4: a straight line between two codes, decoded."""

from pathlib import Path

import numpy as np

from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.representations import draw
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance


def run(examples: Path, provenance: Path, stem: Path, card: Path, settings: Settings) -> None:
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
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
