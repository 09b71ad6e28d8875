"""Data sets: where they come from, how they are laid out, and how they are split."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from shapecode.support.errors import ShapecodeError
from shapecode.support.settings import Item
from shapecode.support.text import listed, name_key
from shapecode.support.types import Json


class Entry(NamedTuple):
    id: str
    path: Path
    label: str
    split: str  # train, validation or test
    subclass: str  # the class itself if there is no finer one


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
    """In a fixed order, which is the split file's if there is one."""
    read = getattr(import_module(f"{__name__}.layouts"), f"read_{dataset['layout']}")
    return list(of_categories(read(data, dataset), dataset, lambda entry: entry.label))


def of_categories(
    shapes: Iterable[Item], dataset: Json, category: Callable[[Item], str]
) -> Iterator[Item]:
    """Those in the row's `categories`, if it has any. A category that no shape has is refused."""
    wanted, seen = {name_key(name): name for name in dataset.get("categories", [])}, set()
    for shape in shapes:
        seen.add(category(shape))
        if not wanted or name_key(category(shape)) in wanted:
            yield shape
    if unknown := wanted.keys() - set(map(name_key, seen)):
        raise ShapecodeError(
            f"{dataset['title']} has no category {wanted[min(unknown)]!r}, only "
            f"{listed(sorted(filter(None, seen))):.1000}"
        )
