"""Read the codes, maps and part labels that another method has written."""

import os
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapecode.datasets.annotated.layouts import part_folders
from shapecode.datasets.annotated.shape import sampled
from shapecode.datasets.deformable import Pair
from shapecode.datasets.label_files import parts_beside, read_labels, read_parts
from shapecode.geometry.mesh import Mesh
from shapecode.io.finding import SUFFIXES, find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.metrics.classification import accuracy, mean_iou
from shapecode.shape.loading import PathLike
from shapecode.storage.codes import is_store, read_codes
from shapecode.support.errors import BadFileError, input_error
from shapecode.support.files import Refuse, path_or_none, stop, typed_path, walk_files
from shapecode.support.text import listed, name_key
from shapecode.support.types import Array, Json

MOST_CODES = 200_000
PART_ENDINGS = (".seg", ".txt", "_labels.txt")


class Folder:
    """Files by name, in any letter case and at any depth."""

    def __init__(self, folder: PathLike) -> None:
        self.root, self.files = Path(folder).expanduser(), defaultdict[str, list[Path]](list)
        if not self.root.is_dir():
            raise BadFileError(self.root, "no such folder")
        for path in walk_files(self.root):
            self.files[path.name.lower()].append(path)

    def find(self, *names: str, near: str = "") -> Path | None:
        """The first name that is there. Of several files, the one in a folder called `near`."""
        found = next(filter(None, (self.files.get(name.lower()) for name in names)), [])
        found = [one for one in found if one.parent.name.lower() == near.lower()] or found
        if len(found) > 1:  # two methods' results must not be mixed
            cause = f"has the name of {found[0]}; name a folder with one of them"
            raise BadFileError(found[1], cause)
        return found[0] if found else None


class MapFolder(Folder):
    """The maps SOURCE__TARGET.txt of a deformable set's pairs."""

    def __init__(self, folder: PathLike, pairs: list[Pair]) -> None:
        super().__init__(folder)
        names = {pair: f"{pair.source}__{pair.target}.txt" for pair in pairs}
        self.paths = {pair: self.find(name) or self.root / name for pair, name in names.items()}
        if not any(path.exists() for path in self.paths.values()):
            raise BadFileError(
                self.root, f"holds none of this set's maps, such as {names[pairs[0]]}"
            )

    def read(self, pair: Pair, sources: int, targets: int) -> Array:
        return read_map(self.paths[pair], sources, targets)


def score_parts(folder: PathLike, dataset: Json, refuse: Refuse = stop) -> pd.DataFrame:
    """Each mesh's `id`, `label`, `accuracy` and `iou`, in the categories that `folder` has."""
    files, data, rows = Folder(folder), Path(dataset["data"]), []
    for category in part_folders(data, dataset):
        root = data / dataset["folder"] / category
        paths = find_meshes(root) if root.is_dir() else []
        given = [
            files.find(*(path.stem + end for end in PART_ENDINGS), near=category) for path in paths
        ]
        meshes = list(map(read_mesh, paths if any(given) else []))
        truths = [
            sampled(one, parts_beside(at, one))[1] for at, one in zip(paths, meshes, strict=False)
        ]
        parts = sorted({part for truth in truths for part in np.unique(truth).tolist()})
        for path, file, mesh, truth in zip(paths, given, meshes, truths, strict=False):
            try:
                ours = _read_parts(file or files.root / f"{path.stem}.seg", path, mesh, parts)
            except BadFileError as error:
                refuse(error)
                continue
            true = np.searchsorted(parts, truth)
            scores = accuracy(true, ours), mean_iou(true, ours, len(parts))
            rows.append((f"{category}/{path.stem}", category.lower(), *scores))
    if not rows:
        raise BadFileError(files.root, "holds no usable labels of this set's meshes, such as 1.seg")
    return pd.DataFrame(rows, columns=["id", "label", "accuracy", "iou"])


def checked_codes(given: Path | Array, via: str | None = None) -> tuple[Array, Array, Array | None]:
    """Ids (N,), finite codes (N, D), and the labels (N,) that a file holds, if any."""
    path = given if isinstance(given, Path) else None
    ids, table, labels = _read_codes(path, via) if path else (None, np.asarray(given), None)
    if table.ndim != 2 or not table.size or table.dtype.kind not in "fiub":
        raise input_error(
            path, f"the codes must be numbers, a row for each shape, not {table.shape}"
        )
    if len(table) > MOST_CODES:
        raise input_error(path, f"more than the limit of {MOST_CODES:,} codes")
    ids = np.arange(len(table)).astype(str) if ids is None else ids
    if len(broken := ids[~np.isfinite(table).all(axis=1)]):
        raise input_error(path, f"the code of {broken[0]} is not finite")
    return ids, table, labels


def rows_by_id(ids: Array, wanted: list[str], path: Path) -> Array:
    """Each wanted shape's row in `ids`, or -1. An id may have more folders, or fewer, or no
    suffix."""

    def parts(name: str) -> tuple[str, ...]:
        return PurePosixPath(without_suffix(typed_path(name))).parts

    def without_suffix(name: str) -> str:
        return os.path.splitext(name)[0] if Path(name).suffix.lower() in SUFFIXES else name  # noqa: PTH122

    exact, by_stem = {name: row for row, name in enumerate(ids.tolist())}, defaultdict(list)
    for name, row in exact.items():
        by_stem[parts(name)[-1:]].append((parts(name), row))
    rows, owners = [], dict[int, str]()
    for name in wanted:
        ours = parts(name)
        found = (
            [exact[name]]
            if name in exact
            else [
                row
                for theirs, row in by_stem[ours[-1:]]
                if theirs[-len(ours) :] == ours[-len(theirs) :]
            ]
        )
        if len(found) > 1:
            raise BadFileError(path, f"both {ids[found[0]]} and {ids[found[1]]} could be {name}")
        if found and owners.setdefault(found[0], name) != name:
            raise BadFileError(path, f"{ids[found[0]]} could be {owners[found[0]]} or {name}")
        rows.append(found[0] if found else -1)
    return np.array(rows)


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


def read_map(given: PathLike | ArrayLike, sources: int, targets: int, least: int = 0) -> Array:
    """A target (sources,) for each source vertex."""
    path = path_or_none(given)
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
