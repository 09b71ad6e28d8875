"""Turn the settings' lists of annotated and deformable sets into full descriptions."""

from collections import Counter
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.datasets.label_files import label_file
from shapecode.datasets.settings import AlteredSettings
from shapecode.io.meshes import files_of
from shapecode.support.types import Json

UNNAMED = "shape"  # the category of shapes that have no class
ALTERATIONS = {
    "cuts": ["cut_pairs"],
    "noise": ["noise_pairs", "noise_levels"],
    "clouds": ["cloud_pairs"],
}


def select_annotated(
    rows: Json, parts: str, keypoints: list[str], data: Path, generated: Path, own: list[Entry]
) -> dict[str, Json]:
    """Each row names its `teacher`: the set whose shapes train its heads.

    A set of the user's is left out unless a class has two shapes with its labels.
    """
    chosen = {}
    for name in [parts, *keypoints] if parts != "none" else []:
        row = rows[name] | {"data": str(generated if rows[name].get("synthetic") else data)}
        chosen[name] = row | {
            "teacher": name if {"from_classes", "trains_itself"} & set(row) else parts
        }
        if row.get("from_classes"):
            files = [(one.label or UNNAMED, label_file(one.path, row["labels"])) for one in own]
            sizes = Counter(label for label, file in files if file)
            chosen[name]["trained_on"] = {label: label for label in sizes}
            if max(sizes.values(), default=0) < 2:
                del chosen[name]
    return {name: row for name, row in chosen.items() if row["teacher"] in chosen}


def own_files(own: list[Entry], kind: str) -> list[Path]:
    """The user's files of a kind: meshes, parts or keypoints."""
    if kind == "meshes":
        return [file for one in own for file in files_of(one.path)]
    return list(filter(None, (label_file(one.path, kind) for one in own)))


def select_sets(
    rows: Json, names: list[str], altered: AlteredSettings, seed: int, data: Path, generated: Path
) -> dict[str, Json]:
    """By name, the full row of each deformable set, with its folder and its base set."""
    for row in rows.values():
        row["data"] = str(generated if row.get("synthetic") else data)
    base = rows[altered.base]
    for name, keys in ALTERATIONS.items():
        row = rows[name]
        row |= {key: base[key] for key in ("credit", "up", "front")}
        row |= {key: getattr(altered, key) for key in keys}
        row |= {"base": base, "seed": seed, "title": row["title"].format(base=base["title"])}
    return {name: rows[name] for name in names}


def takes_outside_maps(name: str, row: Json) -> bool:
    """Whether a deformable set has pairs, of meshes that are files which anyone can read."""
    return name not in ALTERATIONS and row["layout"] != "labeled_psb"
