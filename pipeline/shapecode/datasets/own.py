"""The user's shapes: class folders, with or without split folders, or a CSV, or no labels."""

import os
from collections import defaultdict
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.datasets.own_folders import SPLITS, from_folders
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.io.finding import SUFFIXES, find_shapes
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.text import name_key, spellings
from shapecode.support.types import Json

COLUMNS = {
    "path": ["path", "paths", "filepath", "meshpath", "file", "files", "filename", "mesh"],
    "label": ["label", "labels", "classname", "class", "category"],
    "split": ["split", "subset", "set"],
}
MAX_NAME_BYTES = 255
SHEET_SUFFIXES = (".csv", ".tsv")


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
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
        typed = os.path.normpath(row["path"].replace("\\", "/"))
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
