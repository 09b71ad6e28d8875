"""Sets of deformable shapes, with their pairs and their ground truth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from shapecode.geometry.mesh import Mesh
from shapecode.support.types import Array, Json


class Landmarks(NamedTuple):
    vertices: Array
    parts: Array
    mirrored: Array  # for each landmark, the index of its mirror image


@dataclass(frozen=True)
class Specimen:
    load: Callable[[], Mesh]
    group: str  # specimens of one group are poses of one body
    origin: str = ""  # the landmarked mesh that this is, or was made from
    parts: Callable[[Mesh], Array] | None = None  # each vertex's true part
    landmarks: Landmarks | None = None
    clean: Callable[[], Mesh] | None = None  # where errors are measured, if not on this mesh


class Pair(NamedTuple):
    source: str
    target: str
    truth: Callable[[], Array] | None = None  # each source vertex's target; None if the same index
    noise: float = 0
    known: Callable[[], Array] | None = None  # rows of (source, target), if only some are known


@dataclass(frozen=True)
class Benchmark:
    specimens: dict[str, Specimen]
    pairs: list[Pair] = field(default_factory=list)
    published_maps: dict[tuple[str, str], Path] = field(default_factory=dict)

    def evenly_chosen_pairs(self, count: int) -> list[Pair]:
        count = min(count, len(self.pairs))
        return [self.pairs[index * len(self.pairs) // count] for index in range(count)]


def load_benchmark(dataset: Json) -> Benchmark:
    """`dataset` is a row of config/deformable.yaml, with its data folder under `data`."""
    read = getattr(import_module(f"{__name__}.layouts"), f"read_{dataset['layout']}")
    return read(Path(dataset["data"]), dataset)
