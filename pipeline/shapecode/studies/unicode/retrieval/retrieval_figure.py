"""Queries, and their nearest shapes in another representation."""

from pathlib import Path

import numpy as np

from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.representations import draw
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance


def run(examples: Path, provenance: Path, stem: Path, card: Path, settings: Settings) -> None:
    arrays, facts = np.load(examples), Provenance.read(provenance)
    down, across = int(arrays["count"]), len(arrays["0 labels"])
    figure = new_figure(1.35 * across, 1.5 * down)
    for row, (first, *panels) in enumerate(figure.subplots(down, across, squeeze=False)):
        (asked, searched), (label, *labels) = arrays[f"{row} names"], arrays[f"{row} labels"]
        show_picture(first, draw(asked, arrays[f"{row} query"]), f"query: {label or 'no label'}")
        first.set_ylabel(f"{asked} → {searched}")
        results = zip(panels, arrays[f"{row} results"], labels, arrays[f"{row} same"], strict=True)
        for axes, raster, found, same in results:
            show_picture(axes, draw(searched, raster))
            known = "C2" if found == label else "C3"
            colour = known if same or (found and label) else "0.4"
            axes.set_title("the same shape" if same else found or "no label", color=colour)
    save_figure(
        figure,
        "Queries and their results",
        "Each row starts with a random test shape. The shapes with the nearest codes from another "
        "representation follow, best first. A result of another class is named in red.",
        facts.model_note(facts.lead, "test"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
