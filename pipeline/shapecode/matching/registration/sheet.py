"""A picture of each registered specimen, turned as the template is."""

import textwrap
from pathlib import Path

import numpy as np

from shapecode.geometry.frame import framed, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.matching.registration.pair import Registration
from shapecode.report.figures import new_figure
from shapecode.report.meshes import faded, position_colours, show_meshes
from shapecode.storage.atomic import replacing
from shapecode.support.types import Array

ACROSS, MOST_SPECIMENS = 6, 59
BANDS = 12


def draw_specimens(
    path: Path, template: Mesh, specimens: dict[str, Registration], aligned: Array, up: str
) -> None:
    """The least confident come first. Bands show sliding, and what is in doubt is grey."""
    rotation, names, used = upright_rotation(up), list(specimens), np.unique(template.faces)
    order = np.argsort([one.confidence for one in specimens.values()], kind="stable")
    stood = framed(template.vertices, template.vertices[used], rotation)
    dark = np.floor(BANDS * stood).sum(axis=1, keepdims=True) % 2
    colours = position_colours(stood, template.faces) * (1 - 0.2 * dark)
    panels = [("template", "", template.vertices, colours)]
    for at in order[:MOST_SPECIMENS]:
        one = specimens[names[at]]
        note = f"confidence {one.confidence:.2f}" + ": failed" * bool(one.failed)
        panels.append((names[at], note, aligned[at], faded(colours, one.vertex_confidence)))
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure = new_figure(2 * across, 2.3 * down)
    for at, (name, note, vertices, painted) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, at)
        show_meshes(axes, (framed(vertices, vertices[used], rotation), template.faces, painted))
        axes.set_title(textwrap.fill(name[-56:], 28), size=8)
        axes.set_xlabel(note, size=8, color="C3" if note.endswith("failed") else "0.3")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=130)
