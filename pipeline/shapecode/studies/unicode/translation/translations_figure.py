"""The paper's Figure 3: every encoder's code through every decoder."""

from pathlib import Path

import numpy as np

from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.representations import draw
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import Provenance

SHAPES_ACROSS = 3


def run(examples: Path, provenance: Path, stem: Path, card: Path, settings: Settings) -> None:
    arrays, facts = np.load(examples), Provenance.read(provenance)
    names, labels = arrays["names"].tolist(), arrays["labels"].tolist()
    across = min(len(labels), SHAPES_ACROSS)
    down = -(-len(labels) // across)
    figure = new_figure(1.3 * across * (len(names) + 1), down * (1.3 * len(names) + 0.4))
    blocks = figure.subfigures(down, across, wspace=0.04, squeeze=False).ravel()
    for shape, label in enumerate(labels):
        blocks[shape].suptitle(label, weight="bold")
        grid = blocks[shape].subplots(len(names), len(names) + 1, squeeze=False)
        for panels, source in zip(grid, names, strict=True):
            pictures = {"input": draw(source, arrays[f"input {source}"][shape])} | {
                f"to {target}": draw(target, arrays[f"{source}>{target}"][shape])
                for target in names
            }
            for axes, (title, picture) in zip(panels, pictures.items(), strict=True):
                show_picture(axes, picture, title if source == names[0] else "")
            panels[0].set_ylabel(f"from {source}")
    save_figure(
        figure,
        "Reconstructions and translations (the paper's Figure 3)",
        "Each row encodes one representation and decodes its code to all of them, so a good "
        "model makes the pictures of each column alike. "
        f"The shapes are picked at random: {', '.join(arrays['ids'])}.",
        facts.model_note(facts.decoded, "test"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
