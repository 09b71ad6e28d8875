"""Score anyone's codes, maps and part labels, with the evaluators that the studies use.

Each function gives its measures by name. Shares are in per cent, and geodesic errors are × 100.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.own import COLUMNS
from shapecode.datasets.selection import takes_outside_maps
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.metrics.retrieval import leave_one_out_scores
from shapecode.shape import MeshShape
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.storage.codes import is_store
from shapecode.studies.drc.score import KEPT_MESHES, GeodesicError, pair_errors
from shapecode.studies.external import MapFolder, checked_codes, read_map, score_parts
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError, ShapecodeError, input_error
from shapecode.support.files import Refuse, path_or_none, stop, typed_path
from shapecode.support.notes import tell
from shapecode.support.progress import Progress
from shapecode.support.text import counted, name_key, spellings
from shapecode.support.types import Array, Json

Measures = dict[str, float]
NO_TRUTH = -1
PART_SETS = ("psb",)


def evaluate_codes(
    codes: PathLike | ArrayLike,
    labels: PathLike | ArrayLike | Mapping[str, str] | None = None,
    via: str | None = None,
) -> Measures:
    """Retrieval by class, where each shape searches all the others by Euclidean distance.

    `codes` is an NPZ with `ids` and `codes`, a store of codes, or an array (N, D). `labels` is a
    table of paths and labels, a dictionary by id, or an array (N,); a store's own by default. `via`
    picks one of a store's representations, which are otherwise averaged.
    """
    path = path_or_none(codes)
    if via and not is_store(path):
        raise ShapecodeError("via has no effect, as only a store has several representations")
    ids, table, own = checked_codes(path or np.asarray(codes), via)
    if (classes := own if labels is None else _labels_of(ids, labels)) is None:
        raise ShapecodeError("these codes carry no labels; give a table of them")
    spelt = spellings(classes.tolist())
    classes = np.array([spelt[one] for one in classes.tolist()])
    labelled = classes != ""
    if np.unique(classes[labelled], return_counts=True)[1].max(initial=0) < 2:
        raise input_error(
            path, f"no two shapes have the same label; the first id is {str(ids[0])!r}"
        )
    if not labelled.all():
        tell(path, f"left out {counted(int((~labelled).sum()), 'shape')} with no label")
    scores = leave_one_out_scores(table[labelled], classes[labelled])
    counts = {"shapes": int(labelled.sum()), "classes": len(set(classes[labelled]))}
    return {name: 100 * one for name, one in scores.items()} | counts


def evaluate_map(
    mapped: PathLike | ArrayLike, source: ShapeLike, target: ShapeLike, truth: PathLike | ArrayLike
) -> Measures:
    """The geodesic error of one map between two meshes, over all the source's vertices.

    `mapped` and `truth` are files or arrays (V,) of each source vertex's target, counted from 0.
    A vertex whose truth is -1 is left out.
    """
    ours, theirs = load(source, keep_clutter=True), load(target, keep_clutter=True)
    if not isinstance(theirs, MeshShape):
        raise theirs.refusal("errors are measured along the target's surface, so it must be a mesh")
    counts = len(ours.vertices), len(theirs.vertices)
    found, true = read_map(mapped, *counts), read_map(truth, *counts, least=NO_TRUTH)
    if not (known := true != NO_TRUTH).any():
        raise input_error(path_or_none(truth), "no vertex has a true target")
    errors = 100 * GeodesicError(theirs.mesh).between(found[known], true[known])
    return {
        "mean_geodesic_error": float(errors.mean()),
        "median_geodesic_error": float(np.median(errors)),
        "vertices": len(errors),
    }


def evaluate_maps(
    folder: PathLike, name: str, data: PathLike = "data", refuse: Refuse = stop
) -> Measures:
    """The mean error of the maps `folder`/SOURCE__TARGET.txt on the deformable set `name`.

    A bad or missing map raises BadFileError, unless `refuse` takes the error instead.
    """
    rows = bundled_yaml("config/deformable.yaml")
    known = [one for one, row in rows.items() if takes_outside_maps(one, row)]
    benchmark = load_benchmark(_set_row(rows, name, known, data))
    maps, means = MapFolder(folder, benchmark.pairs), defaultdict[str, list[float]](list)
    opened = lru_cache(KEPT_MESHES)(lambda one: GeodesicError(benchmark.specimens[one].load()))
    progress = Progress("evaluate", len(benchmark.pairs), "pairs", quiet_if_quick=True)
    for pair in benchmark.pairs:
        source, target = opened(pair.source), opened(pair.target)
        try:
            dense = maps.read(pair, source.count, target.count)
        except BadFileError as error:
            refuse(error)
        else:
            for measure, errors in pair_errors(
                benchmark, pair, source, target, {"": dense}
            ).items():
                means[measure].append(100 * errors.mean())
        progress.advance()
    titles = {"error": "mean_geodesic_error", "flips": "landmark_error_with_flips"}
    scores = {titles[measure]: float(np.mean(values)) for measure, values in means.items()}
    return scores | {"pairs": len(means["error"])}


def evaluate_parts(
    folder: PathLike, name: str = "psb", data: PathLike = "data", refuse: Refuse = stop
) -> Measures:
    """The accuracy and mean IoU of part labels, on the points at which the studies measure them.

    `folder` holds, at any depth, a file for each mesh with the same stem. A category with none is
    left out. A bad or missing file raises BadFileError, unless `refuse` takes the error instead.
    """
    row = _set_row(bundled_yaml("config/annotated.yaml"), name, list(PART_SETS), data)
    scores = score_parts(folder, row, refuse)
    return {
        "accuracy": 100 * float(scores.accuracy.mean()),
        "mean_iou": 100 * float(scores.iou.mean()),
        "shapes": len(scores),
        "categories": scores.label.nunique(),
    }


def _labels_of(ids: Array, labels: PathLike | ArrayLike | Mapping[str, str]) -> Array:
    """(N,), with "" for an id that has none."""
    if isinstance(labels, Mapping):
        by_id = {str(key): str(label) for key, label in labels.items()}
        return np.array([by_id.get(one, "") for one in ids])
    if (sheet := path_or_none(labels)) is None:
        if (given := np.asarray(labels)).shape != ids.shape:
            raise ShapecodeError(f"there are {len(ids):,} codes, but labels of shape {given.shape}")
        return given.astype(str)
    by_id = {}
    for row in read_sheet(sheet, COLUMNS | {"path": [*COLUMNS["path"], "id", "ids"]}, required=2):
        if name_key(by_id.setdefault(typed_path(row["path"]), row["label"])) != name_key(
            row["label"]
        ):
            raise BadFileError(sheet, f"line {row['line']}: {row['path']} has another label above")
    # `encode meshes/` names a shape by its whole path, and meshes/labels.csv by the rest of it.
    keys = [
        key if (key := typed_path(one)) in by_id else os.path.relpath(key, sheet.parent)
        for one in ids
    ]
    if absent := len(by_id.keys() - set(keys)):
        tell(sheet, f"lists {counted(absent, 'shape')} with no code")
    return np.array([by_id.get(key, "") for key in keys])


def _set_row(rows: Json, name: str, known: list[str], data: PathLike) -> Json:
    if name.lower() not in known:
        raise ShapecodeError(f"the set is one of {', '.join(known)}, not {name!r}")
    row, data = rows[name.lower()], Path(data).expanduser()
    if not (data / row["folder"]).exists():
        raise BadFileError(
            data / row["folder"], f"{row['title']} is not there; name your data folder"
        )
    return row | {"data": str(data)}
