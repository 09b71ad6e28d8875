"""The few meshes and matches of a deformable set that the figures draw."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapecode.support.types import Array


class Examples(NamedTuple):
    set: str
    gallery: list[str]  # one mesh of each class
    meshes: dict[str, dict[str, Array]]
    pairs: list[dict[str, Any]]  # one for each pair and method


def write_examples(path: Path, kept: Examples) -> None:
    groups = {"mesh": kept.meshes.items(), "pair": enumerate(kept.pairs)}
    arrays: dict[str, Any] = {"set": kept.set, "gallery": kept.gallery}
    for kind, items in groups.items():
        arrays |= {f"{kind}/{name}/{key}": item[key] for name, item in items for key in item}
    np.savez_compressed(path, **arrays)


def read_examples(path: Path) -> Examples:
    groups: dict[str, dict[str, Any]] = {"mesh": {}, "pair": {}}
    with np.load(path) as arrays:
        for full_name in set(arrays.files) - {"set", "gallery"}:
            kind, name, key = full_name.split("/")
            groups[kind].setdefault(name, {})[key] = arrays[full_name][()]
        pairs = [groups["pair"][name] for name in sorted(groups["pair"], key=int)]
        return Examples(str(arrays["set"]), arrays["gallery"].tolist(), groups["mesh"], pairs)
