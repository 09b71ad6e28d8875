"""Sets of shapes with part labels or keypoints."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from shapecode.datasets import of_categories
from shapecode.datasets.annotated.shape import AnnotatedShape
from shapecode.support.types import Json


def load_shapes(dataset: Json) -> Iterator[AnnotatedShape]:
    """`dataset` is a row of config/annotated.yaml, with its data folder under `data`."""
    read = getattr(import_module(f"{__name__}.layouts"), f"read_{dataset['layout']}")
    return of_categories(read(Path(dataset["data"]), dataset), dataset, lambda one: one.category)
