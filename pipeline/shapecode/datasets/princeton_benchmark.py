"""The Princeton Shape Benchmark: db/<hundreds>/m<number>/m<number>.off, and a .cla file a split."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
    """Those that are on disk."""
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
