"""The pictures of a registered collection: its specimens, their scores, and the components."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from shapecode.geometry.frame import framed, upright_rotation
from shapecode.geometry.mesh import Mesh, used_vertices
from shapecode.matching.registration.landmarks import SurfaceLandmarks
from shapecode.matching.registration.pair import Registration
from shapecode.matching.registration.shape_space import ShapeSpace
from shapecode.report.figures import find_fonts, new_figure
from shapecode.report.meshes import GREY, faded, position_colours, show_dots, show_meshes
from shapecode.storage.atomic import replacing
from shapecode.support.types import Array

ACROSS, MOST_SPECIMENS, MOST_NAMES = 6, 59, 70
BANDS = 12


def draw_specimens(
    path: Path,
    template: Mesh,
    specimens: dict[str, Registration],
    aligned: Array,
    marks: SurfaceLandmarks | None,
    up: str,
) -> None:
    """The least confident come first. Bands show sliding, and what is in doubt is grey."""
    names, stood = list(specimens), _stood(template, template.vertices, up)
    order = np.argsort([one.confidence for one in specimens.values()], kind="stable")
    dark = np.floor(BANDS * stood).sum(axis=1, keepdims=True) % 2
    colours = position_colours(stood, template.faces) * (1 - 0.2 * dark)
    panels = [("template", "", template.vertices, colours)]
    for at in order[:MOST_SPECIMENS]:
        one = specimens[names[at]]
        note = f"confidence {one.confidence:.2f}{', mirrored' if one.mirrored else ''}"
        note += ": failed" if one.failed else ""
        panels.append((names[at], note, aligned[at], faded(colours, one.vertex_confidence)))
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure = new_figure(2 * across, 2.3 * down)
    for at, (name, note, vertices, painted) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, at)
        (pixels,) = show_meshes(axes, (_stood(template, vertices, up), template.faces, painted))
        if marks:
            hues = colormaps["turbo"](np.linspace(0, 1, len(marks.weights)))
            show_dots(axes, marks.on(pixels), hues, 12)
        axes.set_title(textwrap.fill(name[-56:], 28), size=8)
        axes.set_xlabel(note, size=8, color="C3" if note.endswith("failed") else "0.3")
    _save(figure, path)


def draw_scores(path: Path, specimens: dict[str, Registration], space: ShapeSpace) -> None:
    """The first two principal components, each with its share of the variance."""
    figure = new_figure(7, 5.5)
    axes, scores = figure.add_subplot(), np.pad(space.scores, [(0, 0), (0, 2)])[:, :2]
    kinds = np.array(
        [
            "failed" if one.failed else "mirrored" if one.mirrored else "specimen"
            for one in specimens.values()
        ]
    )
    for kind, style in {"specimen": "oC0", "mirrored": "^C1", "failed": "xC3"}.items():
        if (kinds == kind).any():
            axes.plot(*scores[kinds == kind].T, style, label=kind)
    for name, place in zip(specimens, scores, strict=True) if len(specimens) <= MOST_NAMES else []:
        axes.annotate(name[-24:], place, (4, 3), textcoords="offset points", size=6)
    axes.set(xlabel=_heading(space, 0), ylabel=_heading(space, 1))
    axes.set_aspect("equal", "datalim")
    figure.legend(loc="outside upper center", ncols=3)
    _save(figure, path)


def draw_components(path: Path, template: Mesh, space: ShapeSpace, steps: Array, up: str) -> None:
    """The mean, less and plus each of the `steps` (K, V, 3). What moves most is reddest."""
    figure = new_figure(8, 2.7 * max(len(steps), 1))
    rows = figure.subplots(max(len(steps), 1), 1, squeeze=False)[:, 0]
    for index, (axes, step) in enumerate(
        zip(rows, steps if len(steps) else [0 * space.mean], strict=True)
    ):
        moves = np.linalg.norm(step, axis=1, keepdims=True)
        heat = GREY + (moves / np.quantile(moves, 0.98).clip(1e-12)).clip(max=1) * np.subtract(
            (0.85, 0.2, 0.1), GREY
        )
        shapes = [
            (_stood(template, space.mean + sign * step, up), template.faces, heat if sign else GREY)
            for sign in (-1, 0, 1)
        ]
        show_meshes(
            axes,
            *shapes,
            title=f"{_heading(space, index)}: two deviations less, the mean, and two more",
        )
    _save(figure, path)


def _heading(space: ShapeSpace, index: int) -> str:
    variances = np.append(space.variances, [0, 0])
    return f"PC{index + 1}, {variances[index] / max(variances.sum(), 1e-300):.0%} of the variance"


def _stood(template: Mesh, vertices: Array, up: str) -> Array:
    used = used_vertices(template.faces, len(vertices))[0]
    return framed(vertices, vertices[used], upright_rotation(up))


def _save(figure: Figure, path: Path) -> None:
    find_fonts(figure)
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=130)
