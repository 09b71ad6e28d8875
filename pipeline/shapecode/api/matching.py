"""Match two meshes or clouds with any matcher, or lay one template on many."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from shapecode.matching.methods import DEFAULT, MATCHERS, PARTS, Matcher, matcher
from shapecode.matching.result import DOUBTFUL, NO_PAIRS, Match
from shapecode.matching.running import run_matcher
from shapecode.matching.settings import AnalysisSettings, DrapeSettings, matcher_settings
from shapecode.matching.shape import AnalysedShape, analyse_shape, check_alike
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.shape.sources import Source
from shapecode.storage.cache import DATABASE
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import Refuse, stop
from shapecode.support.notes import tell_left_out
from shapecode.support.plugins import allow, is_within, source_of
from shapecode.support.types import Array, Json

if TYPE_CHECKING:
    from shapecode.matching.registration.collection import Registered


def match(
    source: ShapeLike | AnalysedShape,
    target: ShapeLike | AnalysedShape,
    method: str = DEFAULT,
    part: str = "auto",
    landmarks: ArrayLike | None = None,
    settings: Json | None = None,
    keep_clutter: bool = False,
) -> Match:
    """The target of each source vertex, with confidences and sparse matches.

    `method` is a built-in matcher or the import path of yours, and `settings` change its own.
    `part` says which mesh is only part of the other. `landmarks` are rows of (source, target).
    Far specks and the floor under a scan are left out, unless `keep_clutter` is set.
    """
    row, own = chosen_matcher(method), matcher_settings(method, settings or {})
    check_part(part)
    if landmarks is not None and not row.landmarks:
        raise ShapecodeError(f"{method} takes no landmarks; they need the method {DEFAULT}")
    shapes = [analysed(one, keep_clutter) for one in (source, target)]
    ours, theirs = (
        replace(shape, landmarks=marks, labels=labels_of(shape) if row.labels else None)
        for shape, marks in zip(shapes, _checked(landmarks, shapes).T, strict=True)
    )
    found = run_matcher(row.module, ours, theirs, part, own)
    # Fused limbs change a body's distances, so a good fit outranks them.
    if (part, found.part) == ("auto", "neither") and (found.confidence or 0) < DOUBTFUL:
        check_alike(ours.outline, theirs.outline)
    return found


def check_part(part: str) -> None:
    """Refuse a `part` that is not one of PARTS."""
    if part not in PARTS:
        raise ShapecodeError(f"part is one of {', '.join(PARTS)}, not {part!r}")


def chosen_matcher(method: str) -> Matcher:
    """The row of a built-in matcher, or one for the user's module at this import path."""
    if method not in MATCHERS and not is_within("shapecode.matching.methods", method):
        if not source_of(method):
            names = ", ".join(MATCHERS)
            raise ShapecodeError(f"{method!r} is not one of {names}, nor a module's import path")
        allow(method)
        return Matcher(method, method)
    return matcher(method)


def register(
    template: ShapeLike,
    targets: Iterable[ShapeLike],
    part: str = "auto",
    keep_clutter: bool = False,
    cache: PathLike | None = None,
    refuse: Refuse = stop,
    landmarks: PathLike | ArrayLike | None = None,
    also: Iterable[PathLike | tuple[ShapeLike, PathLike | ArrayLike]] = (),
) -> "Registered":
    """The template's vertices, laid on each mesh or cloud of `targets`, on all cores.

    `part` is as for `match`, with the template as the source. Finished work is kept in the folder
    `cache`, if there is one. A bad file raises BadFileError, unless `refuse` takes the error.
    `landmarks` are the template's, as a file or as rows of x, y and z. `also` holds further
    templates, each a mesh with a landmark file of its name beside it, or a shape and its landmarks.
    """
    from shapecode.matching.registration.collection import register_all
    from shapecode.matching.registration.landmarks import read_templates
    from shapecode.matching.registration.pair import COARSE_VERTICES, RegisterTask

    check_part(part)
    shape = load(template, keep_clutter)
    templates = read_templates(shape, landmarks, list(also), keep_clutter)
    sources: list[Source] = [
        os.fspath(one) if isinstance(one, str | os.PathLike) else load(one, keep_clutter)
        for one in ([targets] if isinstance(targets, str | os.PathLike) else targets)
    ]
    ours = analysed(shape, keep_clutter, COARSE_VERTICES)
    task = RegisterTask(ours, part, AnalysisSettings(), DrapeSettings())
    database = Path(cache).expanduser() / DATABASE if cache else None
    return register_all(task, sources, templates, keep_clutter, refuse, database)


def analysed(
    given: ShapeLike | AnalysedShape, keep_clutter: bool = False, vertices: int | None = None
) -> AnalysedShape:
    """A shape that is analysed once, for any number of matches. Says what was left out of it."""
    if isinstance(given, AnalysedShape):
        return given
    shape = load(given, keep_clutter)
    tell_left_out(shape.path, shape.left_out)
    return analyse_shape(shape, AnalysisSettings(), vertices)


def labels_of(shape: AnalysedShape) -> Array:
    """The body part (F,) of each feature point, by DRC's shipped SVM."""
    # Most matchers need no labels, and scikit-learn takes a second to load.
    from shapecode.matching.methods.drc.recognition import shipped_labels

    return shape.once(shipped_labels)


def _checked(landmarks: ArrayLike | None, shapes: list[AnalysedShape]) -> Array:
    pairs = (
        np.asarray(landmarks) if np.size(landmarks if landmarks is not None else []) else NO_PAIRS
    )
    counts = [len(shape.vertices) for shape in shapes]
    if (
        pairs.shape[1:] != (2,)
        or pairs.dtype.kind not in "iu"
        or ((pairs < 0) | (pairs >= counts)).any()
    ):
        raise ShapecodeError("landmarks are rows of a source and a target vertex, counted from 0")
    pairs = np.unique(pairs, axis=0)
    if len(set(pairs[:, 0])) < len(pairs):
        raise ShapecodeError("landmarks give a source vertex two targets")
    return pairs
