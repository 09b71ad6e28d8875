"""The methods that each task reports, by the keys that their results carry."""

from collections.abc import Collection

from shapecode.storage.codes import ALL

# A result's owner is the variant for the paper's heads, and this for point codes and baselines.
LOCAL = "local"
METHOD_COLUMNS = ["owner", "head", "trained_on", "tested_on"]


def segmentation_methods(names: list[str], owners: Collection[str]) -> dict[str, tuple[str, ...]]:
    """By title: the owner, the head, what it trained on and what it is tested on."""
    methods = {f"joint: {name}": ("joint", "points", ALL, name) for name in names}
    methods |= {
        f"solo: {name}": ("solo", name, name, name)
        for name in ("points", "voxels")
        if name in names
    }
    methods |= {f"point code: {name}": (LOCAL, LOCAL, ALL, name) for name in names}
    methods["commonest label"] = (LOCAL, "commonest", "", "")
    methods["nearest shape"] = (LOCAL, "nearest", "", "")
    return {title: key for title, key in methods.items() if key[0] in owners}


def correspondence_methods(names: list[str], owners: Collection[str]) -> dict[str, tuple[str, ...]]:
    """By title: the owner, what it trained on and what it is tested on."""
    inputs = [name for name in ("points", "voxels") if name in names]
    methods: dict[str, tuple[str, ...]] = {
        f"joint: {name}": ("joint", ALL, name) for name in inputs
    }
    methods |= {f"solo: {name}": ("solo", name, name) for name in inputs}
    methods["point code"] = (LOCAL, ALL, (inputs or names)[0])
    methods["nearest in space"] = (LOCAL, "space", "")
    return {title: key for title, key in methods.items() if key[0] in owners}
