"""A small picture of each shape, standing upright, and a contact sheet of search results."""

import io
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from shapecode.collection import Collection, Hit
from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.frame import AXES, checked_axis, upright_rotation
from shapecode.shape import PictureShape, Shape, is_clean_collection
from shapecode.shape.loading import USUAL_FORMATS, Formats
from shapecode.shape.sources import Name
from shapecode.shape.tasks import Job, Task
from shapecode.storage.atomic import replacing
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.types import Array

if TYPE_CHECKING:
    from shapecode.collection.duplicates import Group

SIDE, QUALITY = 128, 55
CAMERA = camera_axes(azimuth=35, elevation=22)
FEWEST_VOTES, LEAD, AGREEING = 10, 2, 0.4  # shapes; times the next axis's share; share
MAX_QUERIES, MAX_RESULTS = 20, 10


@dataclass(frozen=True)
class _Thumbnail(Task):
    formats: Formats = USUAL_FORMATS
    verb, jobs_per_worker, notes_clutter = "draw", 60, False

    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        """WebP. The arguments are a rotation, and whether to leave doubtful clutter in."""
        from shapecode.embedders.normalised import normalise
        from shapecode.embedders.rendering import redraw, render

        rotation, is_clean = arguments
        shape = shapes[0].in_clean_collection() if is_clean else shapes[0]
        if isinstance(shape, PictureShape):
            grey = redraw(shape.pictures[0], SIDE)
        else:
            grey = render(normalise(shape), CAMERA @ rotation, SIDE)
        Image.fromarray(grey).save(file := io.BytesIO(), "webp", quality=QUALITY)
        return file.getvalue()


def draw_thumbnails(
    collection: Collection,
    up: str | None,
    names: set[Name] | None = None,
    copies: "Iterable[Group]" = (),
) -> list[bytes]:
    """WebP, for each shape. It is empty if the file is not at hand, or is not among `names`.

    Each group of `copies` is drawn in the pose of its first.
    """
    rows, jobs = collection.rows, {}
    is_clean = (
        is_clean_collection(len(rows.second), len(rows.names)) and len(rows.names) > FEWEST_VOTES
    )
    turns = standing(rows.records, checked_axis(up)).copy()
    for group in copies:
        turns[list(group)] = [turns[next(iter(group))] @ fit.rotation.T for fit in group.values()]
    for at, name in enumerate(rows.names):
        if (names is None or name in names) and (source := rows.source_of(at)):
            jobs[at] = Job((source,), (turns[at].tolist(), is_clean and at in rows.second))
    drawn = collection.run(_Thumbnail(collection.embedder.formats), list(jobs.values()))
    by_position = dict(zip(jobs, drawn, strict=True))
    return [by_position.get(at) or b"" for at in range(len(turns))]


def standing(records: Array, up: str | None) -> Array:
    """Rotations (N, 3, 3). One shape's guess may be wrong, so an axis that many share wins."""
    guesses = np.tile(np.eye(3), (len(records), 1, 1))
    if "upright" in (records.dtype.names or ()):
        guesses = np.where(np.isnan(records["upright"]), guesses, records["upright"])
    shares = {name: np.mean(guesses[:, 1] @ axis > 0.95) for name, axis in AXES.items()}
    second, first = sorted(shares.values())[-2:]
    if not up and (len(guesses) < FEWEST_VOTES or first < max(AGREEING, LEAD * second)):
        return guesses
    common = upright_rotation(up or max(shares, key=shares.__getitem__))
    return np.broadcast_to(common, guesses.shape)


def draw_sheet(
    path: Path, found: dict[Name, list[Hit]], shown: list[Collection], up: str | None
) -> None:
    """A row for each query. `shown` are the collections that the queries and the hits are in."""
    from shapecode.report.figures import (  # Matplotlib is slow to load
        find_fonts,
        new_figure,
        show_picture,
    )

    panels = [
        [(query, "query"), *((name, f"{far:.3g} away") for name, far in hits[:MAX_RESULTS])]
        for query, hits in list(found.items())[:MAX_QUERIES]
    ]
    wanted, pictures = {name for row in panels for name, _ in row}, dict[Name, bytes]()
    for shapes in shown:
        views = (file for one in shapes.rows.sources if isinstance(one, tuple) for file in one)
        if path.exists() and any(map(path.samefile, views)):
            raise BadFileError(
                path, "this is one of a shape's views, which a result must not replace"
            )
        drawn = zip(shapes.names, draw_thumbnails(shapes, up, wanted), strict=True)
        pictures |= {name: picture for name, picture in drawn if picture}
    across = max(map(len, panels))
    figure = new_figure(1.6 * across, 1.9 * len(panels))
    for row, cells in enumerate(panels):
        for column, (name, note) in enumerate(cells, 1):
            axes = figure.add_subplot(len(panels), across, row * across + column)
            picture = (
                Image.open(io.BytesIO(pictures[name])) if name in pictures else np.ones((2, 2, 3))
            )
            show_picture(axes, np.asarray(picture), note)
            axes.set_xlabel(textwrap.fill(as_text(Path(str(name)).name)[-48:], 24), size=7)
    find_fonts(figure)
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower() or "png", dpi=150)
