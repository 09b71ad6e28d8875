"""The user's shapes: class folders, with or without split folders, or a table of labels."""

import os
from collections import defaultdict
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.io.finding import SUFFIXES, find_shapes
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text, typed_path
from shapecode.support.text import name_key, spellings
from shapecode.support.types import Json

COLUMNS = {
    "path": ["path", "paths", "filepath", "meshpath", "file", "files", "filename", "mesh"],
    "label": ["label", "labels", "classname", "class", "category"],
    "split": ["split", "subset", "set"],
}
MAX_NAME_BYTES = 255
SHEET_SUFFIXES = (".csv", ".tsv")
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
MAX_LONE_CLASSES = 5
Folders = tuple[str, ...]


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
    """The shapes under the folder `data`, or in the table that it names."""
    if not data.exists():
        raise BadFileError(data, "no such folder; name your shapes' folder with --config data=DIR")
    if data.is_file():
        listed = _from_sheet(data)
        entries = _with_unlisted(listed, data.parent, _beside(listed, data.parent))
    else:
        # With data=., what another study downloaded is not the user's.
        others = [data / folder for folder in dataset.get("downloaded", [])]
        meshes = [mesh for mesh in find_shapes(data) if not any(map(mesh.is_relative_to, others))]
        entries = from_folders(data, meshes)
        if sheet := _label_sheet(data, any(entry.label for entry in entries)):
            entries = _with_unlisted(_from_sheet(sheet), data, meshes)
    if not entries:
        raise BadFileError(data, f"has no shape files ({', '.join(SUFFIXES)})")
    spelt = spellings(entry.label for entry in entries)
    return sorted(
        one._replace(label=spelt[one.label], subclass=spelt[one.label]) for one in entries
    )


def lists_labels(sheet: Path) -> bool:
    """Whether the file is a table of paths and labels."""
    try:
        return bool(read_sheet(sheet, COLUMNS, required=2))
    except BadFileError:
        return False


def _label_sheet(data: Path, has_classes: bool) -> Path | None:
    """labels.csv, or else the one table at the top that lists paths and labels."""
    sheets = [path for path in sorted(data.glob("[!.]*")) if path.suffix.lower() in SHEET_SUFFIXES]
    chosen = [path for path in sheets if path.stem.lower() == "labels"]
    if not chosen and not has_classes:
        chosen = list(filter(lists_labels, sheets))
    if len(chosen) > 1:
        names = " and ".join(path.name for path in chosen)
        raise BadFileError(data, f"{names} both give labels; name one with data=FILE.csv")
    return chosen[0] if chosen else None


def _from_sheet(sheet: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for row in read_sheet(sheet, COLUMNS, required=2):
        where, split = f"line {row['line']}", row.get("split", "").lower() or "train"
        if split not in SPLITS:
            raise BadFileError(sheet, f"{where}: the split {split!r} is not train, val or test")
        typed = typed_path(row["path"])
        name = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's fails on ~$lock.obj)
        if not name.suffix or max(len(os.fsencode(part)) for part in name.parts) > MAX_NAME_BYTES:
            raise BadFileError(sheet, f"{where}: {row['path'][:300]!r} does not name a file")
        entry = Entry(as_text(name), sheet.parent / name, row["label"], SPLITS[split], "")
        first = entries.setdefault(entry.id, entry)
        if (name_key(first.label), first.split) != (name_key(entry.label), entry.split):
            raise BadFileError(sheet, f"{where}: {name} was listed with another label or split")
    return list(entries.values())


def _beside(listed: list[Entry], folder: Path) -> list[Path]:
    """The meshes of the folder that the listed ones share, as a table may lie far above them."""
    inside = [one.path.parent for one in listed if not one.id.startswith(("/", "../"))]
    shared = Path(os.path.commonpath(inside)) if inside else folder
    return find_shapes(shared) if inside and shared.is_dir() else []


def _with_unlisted(listed: list[Entry], root: Path, meshes: list[Path]) -> list[Entry]:
    """Meshes that the table leaves out are unlabelled shapes."""
    alike = defaultdict(list)
    for mesh in meshes:
        alike[name_key(str(mesh))].append(mesh)
    entries = []
    for entry in listed:
        # A table typed on Windows or macOS may spell a file's name in another case.
        others = [] if entry.path.exists() else alike[name_key(str(entry.path))]
        entries.append(entry._replace(path=others[0]) if len(others) == 1 else entry)
    known = {_identity(entry.path) for entry in entries}
    return entries + [
        Entry(as_text(mesh.relative_to(root)), mesh, "", "train", "")
        for mesh in meshes
        if _identity(mesh) not in known
    ]


def _identity(path: Path) -> object:
    """The same for every path that leads to one file."""
    return ((stat := path.stat()).st_dev, stat.st_ino) if path.exists() else path


def from_folders(root: Path, meshes: list[Path]) -> list[Entry]:
    """A shape's class is its first folder that is not a split, below those that all share."""
    paths = [mesh.relative_to(root) for mesh in meshes]
    folders = _below_shared([path.parts[:-1] for path in paths])
    on_top = _splits_on_top(folders)
    outer = [parts[:1] if parts[:1] and parts[0] in on_top else () for parts in folders]
    inner = _below_shared([parts[len(top) :] for parts, top in zip(folders, outer, strict=True)])
    # Splits within splits, as train/val, name no class.
    lone = all(name.lower() in SPLITS for parts in inner for name in parts[:1])
    entries = []
    for path, top, parts in zip(paths, outer, inner, strict=True):
        label, below = ((), parts) if lone else (parts[:1], parts[1:])
        splits = [SPLITS[name.lower()] for name in (*top, *below) if name.lower() in SPLITS]
        name = as_text(Path(*label)) if label else ""
        entries.append(Entry(as_text(path), root / path, name, [*splits, "train"][0], ""))
    # A folder for each model, as downloads come, names no class.
    if len({entry.label for entry in entries}) == len(entries) > MAX_LONE_CLASSES:
        return [entry._replace(label="") for entry in entries]
    return entries


def _below_shared(folders: list[Folders]) -> list[Folders]:
    """Without the outer folders that all share, but for a split."""
    shared = Path(os.path.commonpath([Path(*one) for one in folders if one] or [Path()])).parts
    depth = next((at for at, name in enumerate(shared) if name.lower() in SPLITS), len(shared))
    return [parts[depth:] for parts in folders]


def _splits_on_top(folders: list[Folders]) -> set[str]:
    """Beside class folders, `train` is a class too, unless it holds classes seen elsewhere."""
    inside: dict[str, set[str]] = defaultdict(set)
    for parts in filter(None, folders):
        inside[parts[0]].update(name.casefold() for name in parts[1:2])
    named = {name for name in inside if name.lower() in SPLITS}
    classes = {name.casefold() for name in inside.keys() - named}
    return {
        name
        for name in named
        if not classes
        or (inside[name] - SPLITS.keys()) & classes.union(*(inside[one] for one in named - {name}))
    }
