"""The files that pass between the stages of the matching benchmark."""

from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import Surface
from shapecode.matching.analysis import Analysis, Points
from shapecode.storage.records import read_json
from shapecode.support.types import Array, Json

SINGULAR = {"pairs": "pair", "meshes": "mesh"}


def save_analysis(path: Path, mesh: Mesh, shape: Analysis) -> None:
    """Write a mesh and its analysis as one NPZ."""
    points = (*shape.features, *shape.samples, mesh.vertices, mesh.faces.astype(np.int32))
    surface = {field.name: getattr(shape.surface, field.name) for field in fields(Surface)}
    np.savez(path, *points, gaps=shape.gaps, heat=shape.heat, **surface)


def load_analysis(path: Path) -> tuple[Mesh, Analysis]:
    """The disguised mesh, and its analysis."""
    with np.load(path) as arrays:
        surface = Surface(*(arrays[field.name][()] for field in fields(Surface)))
        features, samples = (Points(arrays[f"arr_{i}"], arrays[f"arr_{i + 1}"]) for i in (0, 2))
        faces = arrays["arr_5"].astype(np.int64)
        mesh = Mesh(arrays["arr_4"], faces, np.arange(len(faces)))
        return mesh, Analysis(surface, features, samples, arrays["gaps"], arrays["heat"])


class Result(NamedTuple):
    anchors: Array
    sparse: Array
    dense: Array
    seconds: float
    confidence: float  # NaN if the method gives none


def results_of(index: int, maps: list[Path], ours: Array, theirs: Array) -> dict[str, Result]:
    """Each method's result on the pair with this index, given its two disguises' orders."""
    results = {}
    for path in maps:
        with np.load(path) as arrays:
            anchors, sparse = (
                np.column_stack([ours[rows[:, 0]], theirs[rows[:, 1]]])
                for rows in (arrays[f"{index} anchors"], arrays[f"{index} sparse"])
            )
            dense = theirs[arrays[f"{index} dense"]][np.argsort(ours)]
            numbers = (float(arrays[f"{index} {key}"]) for key in ("seconds", "confidence"))
            results[str(arrays["method"])] = Result(anchors, sparse, dense, *numbers)
    return results


class Examples(NamedTuple):
    set: str
    gallery: list[str]  # one mesh of each class
    meshes: dict[str, dict[str, Array]]
    pairs: list[dict[str, Any]]  # one for each pair and method


def write_examples(path: Path, kept: Examples) -> None:
    """Write the meshes and pairs that the figures show as one NPZ."""
    groups = {"mesh": kept.meshes.items(), "pair": enumerate(kept.pairs)}
    arrays: dict[str, Any] = {"set": kept.set, "gallery": kept.gallery}
    for kind, items in groups.items():
        arrays |= {f"{kind}/{name}/{key}": item[key] for name, item in items for key in item}
    np.savez_compressed(path, **arrays)


def read_examples(path: Path) -> Examples:
    """What `write_examples` wrote."""
    groups: dict[str, dict[str, Any]] = {"mesh": {}, "pair": {}}
    with np.load(path) as arrays:
        for full_name in set(arrays.files) - {"set", "gallery"}:
            kind, name, key = full_name.split("/")
            groups[kind].setdefault(name, {})[key] = arrays[full_name][()]
        pairs = [groups["pair"][name] for name in sorted(groups["pair"], key=int)]
        return Examples(str(arrays["set"]), arrays["gallery"].tolist(), groups["mesh"], pairs)


def read_sets(abouts: list[Path]) -> dict[str, Json]:
    """Each set's description, by its name."""
    return {about["name"]: about for about in map(read_json, abouts)}


def sets_note(sets: dict[str, Json], counted: str | None) -> str:
    """Name the data and the hardware. `counted` is pairs, meshes or None."""
    each = [
        f"{about['title']} ({about['credit']})"
        + (
            f", {about[counted]} {counted if about[counted] > 1 else SINGULAR[counted]}"
            if counted
            else ""
        )
        for about in sets.values()
    ]
    hardware = " and ".join(sorted({about["hardware"] for about in sets.values()}))
    return f"Data: {'; '.join(each)}. Run on {hardware}."
