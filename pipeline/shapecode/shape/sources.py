"""Many shapes as a caller gives them: files, folders, arrays or objects, alone or in a list."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.io import pictures
from shapecode.io.finding import shapes_or_views
from shapecode.io.slicers import with_plates
from shapecode.shape import Shape
from shapecode.shape.loading import Formats, ShapeLike, load
from shapecode.support.errors import BadFileError
from shapecode.support.files import Refuse, as_text

# A file is named by text, as 100,000 Paths take seconds to make. A tuple holds a shape's pictures.
Source = str | tuple[Path, ...] | Shape
Name = str | int  # a path, or for a shape in memory its position among those given
Shapes = ShapeLike | Iterable[ShapeLike]


def as_list(shapes: Any) -> list[Any]:
    """An array is one shape, and so is a tuple of vertices and faces."""
    is_mesh = isinstance(shapes, tuple) and len(shapes) == 2 and _holds_indices(shapes[1])
    is_one = is_mesh or isinstance(shapes, str) or hasattr(shapes, "shape")
    return [shapes] if is_one or not isinstance(shapes, Iterable) else list(shapes)


def find_sources(
    shapes: Iterable[tuple[int, ShapeLike]], keep_clutter: bool, formats: Formats, refuse: Refuse
) -> dict[Name, Source]:
    """Search the folders among `shapes`, which come with their positions. No file is read yet.

    Pictures that are named one by one are the views of their folder. A file counts only once.
    """
    found: dict[Name, Source] = {}
    views: dict[Path, list[Path]] = defaultdict(list)
    for position, shape in shapes:
        if not isinstance(shape, str | os.PathLike):
            found[position] = load(shape, keep_clutter, formats)
        elif (path := Path(shape).expanduser()).is_dir():
            found |= _in_folder(path, formats, refuse)
        elif path.suffix.lower() in pictures.SUFFIXES:
            views[path.parent].append(path)
        else:
            found |= {as_text(one): one for one in with_plates(str(path))}
    return found | {
        as_text(source_path(files) or ""): files for files in map(tuple, views.values())
    }


def source_path(source: Source) -> Path | None:
    """The file or folder that names a source in messages."""
    if isinstance(source, tuple):
        return source[0] if len(source) == 1 else source[0].parent
    return source.path if isinstance(source, Shape) else Path(source)


def _in_folder(folder: Path, formats: Formats, refuse: Refuse) -> dict[Name, Source]:
    errors: list[BadFileError] = []
    paths = shapes_or_views(folder, frozenset(formats.suffixes), errors.append)
    for error in errors or ([] if paths else [BadFileError(folder, "no shapes in this folder")]):
        refuse(error)
    if paths and Path(paths[0]).is_dir():
        return {as_text(path): tuple(pictures.views_in(Path(path))) for path in paths}
    return {path if path.isascii() else as_text(path): path for path in paths}


def _holds_indices(faces: object) -> bool:
    return not isinstance(faces, str | os.PathLike) and np.asarray(faces).dtype.kind in "iu"
