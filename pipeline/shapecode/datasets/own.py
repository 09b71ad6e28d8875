"""The user's shapes: class folders, with or without split folders, or a CSV, or no labels."""

import os
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.datasets.spreadsheets import read_sheet
from shapecode.geometry.readers import PARSERS, find_meshes
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.types import Settings

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
COLUMNS = {
    "path": {"path", "paths", "file", "files", "filename", "filepath", "mesh", "meshpath"},
    "label": {"label", "labels", "class", "classname", "category"},
    "split": {"split", "set", "subset"},
}
MAX_LONE_CLASSES = 5
SHEET_SUFFIXES = (".csv", ".tsv")


def list_shapes(data: Path, dataset: Settings) -> list[Entry]:
    if not data.exists():
        raise BadFileError(data, "no such folder; name your shapes' folder with --config data=DIR")
    sheet = _label_sheet(data)
    entries = _from_sheet(sheet) if sheet else _from_folders(data)
    if not entries:
        raise BadFileError(sheet or data, f"has no mesh files ({', '.join(PARSERS)})")
    # "Chair" and "chair" are one class.
    spelling = {label.casefold(): label for label in sorted({entry.label for entry in entries})}
    labels = [spelling[entry.label.casefold()] for entry in entries]
    return sorted(
        entry._replace(label=label, subclass=label)
        for entry, label in zip(entries, labels, strict=True)
    )


def _label_sheet(data: Path) -> Path | None:
    """labels.csv, or else the one table at the top that lists paths and labels."""
    if data.is_file():
        return data
    sheets = [path for path in sorted(data.glob("[!.]*")) if path.suffix.lower() in SHEET_SUFFIXES]
    chosen = [path for path in sheets if path.stem.lower() == "labels"]
    if not chosen and not any(entry.label for entry in _from_folders(data)):
        chosen = list(filter(_lists_shapes, sheets))
    if len(chosen) > 1:
        names = " and ".join(path.name for path in chosen)
        raise BadFileError(data, f"{names} both give labels; name one with data=FILE.csv")
    return chosen[0] if chosen else None


def _lists_shapes(sheet: Path) -> bool:
    try:
        return bool(read_sheet(sheet, COLUMNS, required=2))
    except BadFileError:
        return False


def _from_sheet(sheet: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for row in read_sheet(sheet, COLUMNS, required=2):
        where, split = f"line {row['line']}", row.get("split", "").lower() or "train"
        if split not in SPLITS:
            raise BadFileError(sheet, f"{where}: the split {split!r} is not train, val or test")
        name = Path(os.path.normpath(row["path"].replace("\\", "/"))).expanduser()
        if not name.suffix:
            raise BadFileError(sheet, f"{where}: {row['path']!r} does not name a mesh file")
        entry = Entry(as_text(name), sheet.parent / name, row["label"], SPLITS[split], "")
        if entries.setdefault(entry.id, entry) != entry:
            raise BadFileError(sheet, f"{where}: {name} was listed with another label or split")
    return list(entries.values())


def _from_folders(root: Path) -> list[Entry]:
    """A shape's class is its first folder that is not a split, below those that all share."""
    paths = [path.relative_to(root) for path in find_meshes(root)]
    folders = [[part for part in path.parts[:-1] if part.lower() not in SPLITS] for path in paths]
    shared = len(
        Path(os.path.commonpath([Path(*parts) for parts in folders if parts] or [Path()])).parts
    )
    entries = []
    for path, parts in zip(paths, folders, strict=True):
        splits = [SPLITS[part.lower()] for part in path.parts[:-1] if part.lower() in SPLITS]
        label = as_text(Path(parts[shared])) if len(parts) > shared else ""
        entries.append(Entry(as_text(path), root / path, label, [*splits, "train"][0], ""))
    # A folder for each model, as downloads come, names no class.
    if len({entry.label for entry in entries}) == len(entries) > MAX_LONE_CLASSES:
        return [entry._replace(label="") for entry in entries]
    return entries
