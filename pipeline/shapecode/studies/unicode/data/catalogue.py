"""List a data set's shapes, with their classes, official splits and axes."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from shapecode.datasets import list_shapes
from shapecode.datasets.catalogue import DOUBTED, KEPT, REMOVED, load_entry
from shapecode.geometry.frame import ANY, USUAL_FRONT, to_frame
from shapecode.io.meshes import files_of
from shapecode.shape import Shape, is_clean_collection
from shapecode.shape.collection_axes import are_mixed, likelier_up
from shapecode.storage.records import write_rows
from shapecode.support.command import run_as_command
from shapecode.support.digest import file_stamps
from shapecode.support.errors import BadFileError
from shapecode.support.types import Settings

WEIGHED_SHAPES = 150
ALWAYS_Y_UP = (".gltf", ".glb")  # by the specification
Result = TypeVar("Result")


def run(catalogue: Path, settings: Settings) -> None:
    dataset = settings["dataset"]
    entries = list_shapes(Path(dataset["data"]), dataset)
    paths, up = [entry.path for entry in entries], dataset["up"]
    clutter = KEPT if settings["keep_clutter"] else _clutter_rule(paths)
    ups = [up] * len(paths) if up != "auto" else _guessed_ups(paths, clutter)
    rows = pd.DataFrame(entries).assign(
        clutter=clutter,
        up=ups,
        front=[ANY if up == ANY else dataset.get("front") or USUAL_FRONT[up] for up in ups],
        # This makes the catalogue change when a mesh does.
        stamp=[file_stamps(files_of(path)) for path in paths],
    )
    write_rows(catalogue, rows)


def _clutter_rule(paths: list[Path]) -> str:
    cut = _of_some(paths, REMOVED, lambda shape: shape.whole is not None)
    return DOUBTED if is_clean_collection(sum(cut), len(cut)) else REMOVED


def _guessed_ups(paths: list[Path], clutter: str) -> list[str]:
    """One axis for all. Only glTF files, if there are others too, are judged apart."""
    if are_mixed(_of_some(paths, clutter, lambda shape: shape.samples[:2])):
        advice = "set classes.up if they do share one"
        print(f"note: the shapes are in mixed poses; {advice}", file=sys.stderr)
        return [ANY] * len(paths)
    free = [path for path in paths if path.suffix.lower() not in ALWAYS_Y_UP]
    up = _guessed_up(free, clutter) if free else "y"
    print(f"note: taking {up} as up; set classes.up if that is wrong", file=sys.stderr)
    fixed = [path for path in paths if path.suffix.lower() in ALWAYS_Y_UP]
    # Converters often leave a Z-up mesh as it was, whatever the specification says.
    gltf_up = _guessed_up(fixed, clutter) if up == "z" and fixed else "y"
    return [gltf_up if path.suffix.lower() in ALWAYS_Y_UP else up for path in paths]


def _guessed_up(paths: list[Path], clutter: str) -> str:
    return likelier_up(_of_some(paths, clutter, lambda shape: to_frame(shape.surface, np.eye(3))))


def _of_some(paths: list[Path], clutter: str, work: Callable[[Shape], Result]) -> list[Result]:
    results = []
    for path in paths[:: len(paths) // WEIGHED_SHAPES + 1]:
        with suppress(BadFileError):  # rasterising reports it
            results.append(work(load_entry(path, clutter)))
    return results


if __name__ == "__main__":
    run_as_command(run)
