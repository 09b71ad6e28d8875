"""ModelNet's layout: <class>/<train or test>/<mesh>, with an optional validation folder."""

from pathlib import Path

from shapecode.datasets import Entry
from shapecode.io.finding import find_meshes, find_shapes
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json

SPLITS = {"train": "train", "val": "validation", "validation": "validation", "test": "test"}


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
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
