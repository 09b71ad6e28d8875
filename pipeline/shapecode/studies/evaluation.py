"""Score anyone's codes, maps and part labels, with the evaluators that the studies use.

Each function gives its measures by name. Shares are in per cent, and geodesic errors are × 100.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from shapecode.datasets.annotated.shape import sampled
from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.label_files import read_face_parts, read_labels, read_parts
from shapecode.datasets.own import COLUMNS
from shapecode.datasets.selection import ALTERATIONS
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.geometry.mesh import Mesh
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.metrics.classification import accuracy, mean_iou
from shapecode.metrics.retrieval import leave_one_out_scores
from shapecode.shape import MeshShape
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.storage.codes import is_store, read_codes
from shapecode.studies.drc.score import KEPT_MESHES, GeodesicError, pair_errors
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError, ShapecodeError, input_error
from shapecode.support.files import Refuse, stop, walk_files
from shapecode.support.notes import tell
from shapecode.support.progress import Progress
from shapecode.support.text import counted, listed, name_key, spellings
from shapecode.support.types import Array, Json

Measures = dict[str, float]
MOST_CODES = 200_000
NO_TRUTH = -1
PART_SETS = ("psb",)
PART_ENDINGS = (".seg", ".txt", "_labels.txt")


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
    path = _path(codes)
    if via and not is_store(path):
        raise ShapecodeError("via has no effect, as only a store has several representations")
    ids, table, own = _read_codes(path, via) if path else (None, np.asarray(codes), None)
    if table.ndim != 2 or not table.size or table.dtype.kind not in "fiub":
        raise input_error(
            path, f"the codes must be numbers, a row for each shape, not {table.shape}"
        )
    if len(table) > MOST_CODES:
        raise input_error(path, f"more than the limit of {MOST_CODES:,} codes")
    ids = np.arange(len(table)).astype(str) if ids is None else ids
    if len(broken := ids[~np.isfinite(table).all(axis=1)]):
        raise input_error(path, f"the code of {broken[0]} is not finite")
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
    found, true = _read_map(mapped, *counts), _read_map(truth, *counts, least=NO_TRUTH)
    if not (known := true != NO_TRUTH).any():
        raise input_error(_path(truth), "no vertex has a true target")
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
    known = [one for one in rows if one not in ALTERATIONS and rows[one]["layout"] != "labeled_psb"]
    benchmark = load_benchmark(_set_row(rows, name, known, data))
    files, means = _files_in(folder), defaultdict[str, list[float]](list)
    wanted = [f"{pair.source}__{pair.target}.txt" for pair in benchmark.pairs]
    if not any(one.lower() in files for one in wanted):
        raise BadFileError(Path(folder), f"holds none of this set's maps, such as {wanted[0]}")
    opened = lru_cache(KEPT_MESHES)(lambda one: GeodesicError(benchmark.specimens[one].load()))
    progress = Progress("evaluate", len(wanted), "pairs", quiet_if_quick=True)
    for pair, file_name in zip(benchmark.pairs, wanted, strict=True):
        source, target = opened(pair.source), opened(pair.target)
        counts = len(source.surface.from_file), len(target.surface.from_file)
        try:
            dense = _read_map(files.get(file_name.lower(), Path(folder, file_name)), *counts)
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
    files, scores, categories = _files_in(folder), [], 0
    root = Path(row["data"], row["folder"])
    for category in filter(Path.is_dir, (root / one for one in row["templates"])):
        paths = find_meshes(category)
        given = [
            next(filter(None, (files.get(path.stem + end) for end in PART_ENDINGS)), None)
            for path in paths
        ]
        if not any(given):
            continue
        meshes, categories = list(map(read_mesh, paths)), categories + 1
        truths = [
            sampled(one, read_face_parts(path, one))[1]
            for path, one in zip(paths, meshes, strict=True)
        ]
        parts = sorted(set(np.concatenate(truths).tolist()))
        for path, file, mesh, truth in zip(paths, given, meshes, truths, strict=True):
            try:
                ours = _read_parts(file or Path(folder, f"{path.stem}.seg"), path, mesh, parts)
            except BadFileError as error:
                refuse(error)
                continue
            true = np.searchsorted(parts, truth)
            scores.append((accuracy(true, ours), mean_iou(true, ours, len(parts))))
    if not scores:
        raise BadFileError(
            Path(folder), "holds no usable labels of this set's meshes, such as 1.seg"
        )
    right, iou = 100 * np.mean(scores, axis=0)
    return {
        "accuracy": float(right),
        "mean_iou": float(iou),
        "shapes": len(scores),
        "categories": categories,
    }


def _read_codes(path: Path, via: str | None) -> tuple[Array, Array, Array | None]:
    """Ids (N,), codes (N, D), and the labels (N,) that the file holds, if any."""
    if is_store(path):
        stored = read_codes(path)
        tables = {name: one for name, one in stored.means.items() if name != "spectrum"}
        if via and via not in tables:
            raise BadFileError(path, f"holds no codes from {via}, only {listed(tables)}")
        stack = np.ma.masked_invalid([tables[via]] if via else list(tables.values()))
        labels = stored.labels if any(stored.labels) else None
        return stored.ids, stack.mean(axis=0).filled(np.nan), labels
    try:
        with np.load(path) as arrays:
            ids, codes = arrays["ids"], arrays["codes"]
    except (KeyError, TypeError, ValueError, EOFError, BadZipFile, zlib.error):
        cause = "not an NPZ with plain arrays `ids` and `codes`; save ids as text, not as objects"
        raise BadFileError(path, cause) from None
    ids = np.char.decode(ids, errors="replace") if ids.dtype.kind == "S" else ids.astype(str)
    if ids.ndim != 1 or ids.shape != codes.shape[:1]:
        raise BadFileError(path, f"has ids of shape {ids.shape}, but codes of shape {codes.shape}")
    names, counts = np.unique(ids, return_counts=True)
    if len(repeated := names[counts > 1]):
        raise BadFileError(path, f"the id {repeated[0]} is there twice")
    return ids, codes, None


def _labels_of(ids: Array, labels: PathLike | ArrayLike | Mapping[str, str]) -> Array:
    """(N,), with "" for an id that has none."""
    if isinstance(labels, Mapping):
        by_id = {str(key): str(label) for key, label in labels.items()}
        return np.array([by_id.get(one, "") for one in ids])
    if (sheet := _path(labels)) is None:
        if (given := np.asarray(labels)).shape != ids.shape:
            raise ShapecodeError(f"there are {len(ids):,} codes, but labels of shape {given.shape}")
        return given.astype(str)
    by_id = {}
    for row in read_sheet(sheet, COLUMNS | {"path": [*COLUMNS["path"], "id", "ids"]}, required=2):
        if name_key(by_id.setdefault(_tidy(row["path"]), row["label"])) != name_key(row["label"]):
            raise BadFileError(sheet, f"line {row['line']}: {row['path']} has another label above")
    # `encode meshes/` names a shape by its whole path, and meshes/labels.csv by the rest of it.
    keys = [
        key if (key := _tidy(one)) in by_id else os.path.relpath(key, sheet.parent) for one in ids
    ]
    if absent := len(by_id.keys() - set(keys)):
        tell(sheet, f"lists {counted(absent, 'shape')} with no code")
    return np.array([by_id.get(key, "") for key in keys])


def _read_map(given: PathLike | ArrayLike, sources: int, targets: int, least: int = 0) -> Array:
    """A target (sources,) for each source vertex."""
    path = _path(given)
    try:
        values = np.asarray(read_labels(path, {"vertices": sources}) if path else given, float)
    except ValueError:
        raise input_error(path, "a map holds one whole number for each source vertex") from None
    if values.shape != (sources,) or (values != values.round()).any():
        raise input_error(
            path, f"a map holds {sources:,} whole numbers, one for each source vertex"
        )
    if values.min() < least or values.max() >= targets:
        hint = "; it seems to count from 1" if values.min() > 0 and values.max() == targets else ""
        raise input_error(path, f"the target's vertices run from 0 to {targets - 1:,}{hint}")
    return values.astype(np.int64)


def _read_parts(file: Path, mesh_path: Path, mesh: Mesh, parts: list[str]) -> Array:
    """At the mesh's samples, the position in `parts` of each label, or len(parts) for another."""
    labels = sampled(mesh, read_parts(mesh_path, file, mesh))[1]
    position = {name_key(part): at for at, part in enumerate(parts)}
    found = np.array([position.get(name_key(one), len(parts)) for one in labels.tolist()])
    if (found == len(parts)).all():
        raise BadFileError(file, f"uses none of this category's part names: {listed(parts)}")
    return found


def _set_row(rows: Json, name: str, known: list[str], data: PathLike) -> Json:
    if name.lower() not in known:
        raise ShapecodeError(f"the set is one of {', '.join(known)}, not {name!r}")
    row, data = rows[name.lower()], Path(data).expanduser()
    if not (data / row["folder"]).exists():
        raise BadFileError(
            data / row["folder"], f"{row['title']} is not there; name your data folder"
        )
    return row | {"data": str(data)}


def _files_in(folder: PathLike) -> dict[str, Path]:
    """By name in lower case, at any depth. Two methods' results must not be mixed."""
    if not (root := Path(folder).expanduser()).is_dir():
        raise BadFileError(root, "no such folder")
    files: dict[str, Path] = {}
    for path in walk_files(root):
        first = files.setdefault(path.name.lower(), path)
        if first != path and re.search(r"\d", path.stem) and path.suffix.lower() in PART_ENDINGS:
            raise BadFileError(path, f"has the name of {first}; name a folder with one of them")
    return files


def _path(given: object) -> Path | None:
    return Path(given).expanduser() if isinstance(given, str | os.PathLike) else None


def _tidy(name: str) -> str:
    return os.path.normpath(name.replace("\\", "/"))
