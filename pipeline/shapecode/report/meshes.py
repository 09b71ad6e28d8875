"""Meshes in the frame, with points and lines over them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.shading import pixels_of, shaded
from shapecode.report.figures import show_picture
from shapecode.support.types import Array

CAMERA = camera_axes(azimuth=40, elevation=10)
GREY = (0.82, 0.82, 0.84)
SIZE = 400
MAX_LINES = 24
IN_DOUBT = 0.5


def show_meshes(
    axes: Axes, *meshes: tuple[Array, Array, ArrayLike], title: str = ""
) -> list[Array]:
    """Draw (vertices, faces, vertex colours) side by side, and give their vertices' pixels."""
    pictures: list[Array] = []
    pixels = []
    for vertices, faces, colours in meshes:
        on_screen = (vertices @ CAMERA.T)[np.unique(faces)]
        low, high = on_screen.min(axis=0), on_screen.max(axis=0)
        centred, half_width = vertices - (low + high) / 2 @ CAMERA, 0.53 * (high - low)[:2].max()
        face_colours = np.broadcast_to(colours, vertices.shape)[faces].mean(axis=1)
        # Blank columns are cut off, so that two upright figures stand close.
        margin = int(SIZE / 2 * max(0.9 - (high - low)[0] / (2 * half_width), 0))
        picture = shaded(centred[faces], face_colours, CAMERA, half_width, SIZE)
        left = sum(earlier.shape[1] for earlier in pictures) - margin
        pixels.append(pixels_of(centred, CAMERA, half_width, SIZE) + np.array([left, 0]))
        pictures.append(picture[:, margin : SIZE - margin])
    show_picture(axes, np.hstack(pictures), title)
    return pixels


def show_dots(
    axes: Axes, pixels: Array, colours: Array | list[str] | str, size: float = 45
) -> None:
    """Dots are drawn over the mesh, so those on its far side show too."""
    axes.scatter(
        pixels[:, 0],
        pixels[:, 1],
        s=size,
        c=colours,
        edgecolors="black",
        linewidths=0.5,
        zorder=3,
        clip_on=False,
    )


def show_lines(
    axes: Axes, pixels: list[Array], matches: Array, colours: Array, size: float
) -> None:
    """Join the two ends of each match (M, 2), given each side's vertices as pixels (V, 2)."""
    ends = [side[column] for side, column in zip(pixels, matches.T, strict=True)]
    axes.add_collection(
        LineCollection(list(np.stack(ends, axis=1)), colors=colours, linewidths=0.7)
    )
    for end in ends:
        show_dots(axes, end, colours, size)


def position_colours(vertices: Array, faces: Array) -> Array:
    """A colour (V, 3) for each vertex, from its place in the mesh's box."""
    used = vertices[np.unique(faces)]
    extent = np.maximum(np.ptp(used, axis=0), 1e-9)
    return 0.15 + 0.8 * ((vertices - used.min(axis=0)) / extent).clip(0, 1)


def faded(colours: Array, confidence: Array) -> Array:
    """Grey where a match is in doubt."""
    return np.where(confidence[:, None] < IN_DOUBT, 0.35, colours)


def show_match(
    axes: Axes,
    source: tuple[Array, Array],
    target: tuple[Array, Array],
    dense: Array,
    sparse: Array,
    anchors: Array,
    title: str = "",
    confidence: Array | None = None,
) -> None:
    """The source takes the colours of its targets. Anchors are the large dots."""
    colours = position_colours(*target)
    taken = colours[dense] if confidence is None else faded(colours[dense], confidence)
    pixels = show_meshes(axes, (*source, taken), (*target, colours), title=title)
    for matches, size in ((sparse[:MAX_LINES], 10), (anchors, 55)):
        show_lines(axes, pixels, matches, colours[matches[:, 1]], size)
