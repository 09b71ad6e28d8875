"""Which sections of a user's settings are variants, and the variants that a sweep adds."""

import re
from difflib import get_close_matches
from itertools import product
from math import prod
from typing import Any

from shapecode.support.digest import value_digest
from shapecode.support.errors import ShapecodeError
from shapecode.support.settings import Section, guess_types
from shapecode.support.types import Json
from shapecode.training.settings import ModelSettings, TrainingSettings, VariantRow

SHARED: dict[str, type[Section]] = {"model": ModelSettings, "training": TrainingSettings}
SWEEPABLE = VariantRow.model_fields.keys() - {"title", "tasks", "paper_heads", "swept"}
MOST_RUNS = 100  # of one variant


def is_unlisted_variant(name: object, section: object, known: list[str]) -> bool:
    """Whether a section that `variants` does not name is a variant, and not a mistyped one."""
    if not (isinstance(section, dict) and section and isinstance(name, str)):
        return False
    near = get_close_matches(name.lower(), known, n=1, cutoff=0.75)
    is_named = not near or "title" in section or (name != near[0] and name.startswith(near[0]))
    return is_named and section.keys() <= VariantRow.model_fields.keys()


def with_sweeps(given: Json) -> Json:
    """Each list of values stays as its first, and each other combination becomes a variant."""
    lists = {
        section: _lists(given.get(section), SWEEPABLE & kind.model_fields.keys())
        for section, kind in SHARED.items()
    }
    shared = lists["model"] | lists["training"]
    found = given | {name: given[name] | _firsts(one) for name, one in lists.items() if one}
    variants, added = given["variants"], dict[str, Json]()
    for name in variants if isinstance(variants, list) else []:
        if not isinstance(row := given.get(str(name)), dict):
            continue
        swept = {key: shared[key] for key in shared if key not in row} | _lists(row, SWEEPABLE)
        if (count := prod(map(len, swept.values()))) > MOST_RUNS:
            raise ShapecodeError(
                f"{name}: a sweep of {count:,} runs is over {MOST_RUNS}, the limit"
            )
        if swept:
            first, *others = (
                dict(zip(swept, one, strict=True)) for one in product(*swept.values())
            )
            found[name] = (
                row | {key: first[key] for key in first if key in row} | {"swept": [*swept]}
            )
            added |= (_run(str(name), found[name], values) for values in others)
    return found | added | ({"variants": [*variants, *added]} if added else {})


def _lists(section: object, keys: set[str]) -> dict[str, list[Any]]:
    items = section.items() if isinstance(section, dict) else []
    return {k: guess_types(v) for k, v in items if k in keys and isinstance(v, list) and v}


def _firsts(lists: dict[str, list[Any]]) -> Json:
    return {key: values[0] for key, values in lists.items()}


def _run(base: str, row: Json, values: Json) -> tuple[str, Json]:
    """Named after its values, so that adding one to the list trains only that one."""
    words = [f"{key} {shown_value(key, value)}" for key, value in values.items()]
    own = {"title": ", ".join([row.get("title") or base, *words]), "tasks": False}
    name = re.sub(r"\W", "_", "_".join([base, *words]), flags=re.ASCII)
    return name, row | values | own | {"paper_heads": False}


def shown_value(key: str, value: object) -> str:
    """A swept value as tables show it. A path would be too long, and is private."""
    return value_digest(value)[:6] if key == "start_from" and value else str(value)
