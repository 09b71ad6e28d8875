"""Data sets with classes. The function `read_LAYOUT` lists the shapes of those laid out so."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from shapecode.datasets import Entry, own
from shapecode.io.finding import find_meshes, find_shapes
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json

SPLITS = {"train": "train", "val": "validation", "validation": "validation", "test": "test"}
SHAPENET_SPLITS = {"train": "train", "val": "validation", "test": "test"}


def read_class_folders(data: Path, dataset: Json) -> list[Entry]:
    """ModelNet's layout: <class>/<train or test>/<mesh>, with an optional validation folder."""
    root = data / dataset.get("folder", "")
    entries = []
    for folder in root.glob("*/*/"):
        label, split = folder.parent.name, SPLITS.get(folder.name.lower())
        if split and not label.startswith((".", "__MACOSX")):
            # A set of anything but meshes names its files' suffix.
            suffix = dataset.get("suffix")
            entries += [
                Entry(path.relative_to(root).as_posix(), path, label, split, label)
                for path in (find_shapes(folder, [suffix]) if suffix else find_meshes(folder))
            ]
    if not entries:
        raise BadFileError(root, "holds no shapes in <class>/train and <class>/test folders")
    return sorted(entries)


def read_shapenet(data: Path, dataset: Json) -> list[Entry]:
    """ShapeNetCore v2 under SHREC'17's split."""
    names = bundled_yaml("config/shapenet_classes.yaml")
    table = data / dataset["split_file"]
    entries = []
    with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, restval="")
        for row in rows:
            try:
                synset, model, split = (
                    row["synsetId"],
                    row["modelId"],
                    SHAPENET_SPLITS[row["split"]],
                )
                folder = data / dataset["folder"] / synset / model
                subclass = names[synset] if row["subSynsetId"] == synset else row["subSynsetId"]
                mesh = folder / "models/model_normalized.obj"
                entry = Entry(row["id"], mesh, names[synset], split, subclass)
            except KeyError as error:
                cause = f"line {rows.line_num}: unknown or missing {error}; use SHREC'17's own file"
                raise BadFileError(table, cause) from None
            if entry.id not in dataset["withdrawn"] and folder.is_dir():
                entries.append(entry)
    if not entries:
        raise BadFileError(data / dataset["folder"], f"holds none of the models in {table}")
    return entries


def read_princeton_benchmark(data: Path, dataset: Json) -> list[Entry]:
    """The Princeton Shape Benchmark: db/<hundreds>/m<number>/m<number>.off, and .cla files."""
    root = data / dataset["folder"]
    entries = [
        Entry(f"m{number}", path, label, split, label)
        for split in ("train", "test")
        for number, label in _members(root / f"classification/v1/base/{split}.cla")
        if (path := root / f"db/{number // 100}/m{number}/m{number}.off").exists()
    ]
    if not entries:
        raise BadFileError(root, "holds no meshes such as db/0/m0/m0.off")
    return entries


def _members(path: Path) -> Iterator[tuple[int, str]]:
    """After four words of header, each class is its name, its parent, a count, and its numbers."""
    try:
        words = iter(path.read_text(encoding="ascii").split()[4:])
        for label in words:
            _, count = islice(words, 2)
            yield from ((int(number), label) for number in islice(words, int(count)))
    except (OSError, ValueError) as error:
        raise BadFileError(path, f"cannot be read as a list of classes ({error})") from None


def read_own(data: Path, dataset: Json) -> list[Entry]:
    """The user's shapes."""
    return own.list_shapes(data, dataset)
