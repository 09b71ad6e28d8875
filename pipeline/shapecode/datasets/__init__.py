"""Data sets: where they come from, how they are laid out, and how they are split."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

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
    return read(data, dataset)
