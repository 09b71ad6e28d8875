"""Nested settings by their dotted names."""

from collections.abc import Iterator
from typing import Any

from shapecode.support.types import Json


def leaves(tree: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def differing_settings(trees: list[Json]) -> dict[str, list[Any]]:
    """Each tree's value of the settings that are not the same in all, or None if it has none."""
    flat = [dict(leaves(tree)) for tree in trees]
    values = {name: [one.get(name) for one in flat] for tree in flat for name in tree}
    return {name: each for name, each in values.items() if each.count(each[0]) < len(each)}
