"""What `shapecode register` writes about its specimens as a whole."""

from csv import DictReader
from csv import Error as CsvError
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.io import ply
from shapecode.io.derived import MARK, mark_of, origin_mark
from shapecode.io.reading import reading
from shapecode.io.writing import write_ply, write_tps
from shapecode.matching.registration.collection import Registered
from shapecode.matching.registration.landmarks import SurfaceLandmarks
from shapecode.matching.registration.pair import Registration
from shapecode.matching.registration.pictures import draw_components, draw_scores, draw_specimens
from shapecode.storage.atomic import replacing, write_csv
from shapecode.storage.versions import SHAPE_SPACE_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.notes import tell
from shapecode.support.text import unescape_formula
from shapecode.support.types import Json

COLLECTION = "collection"
QUALITY = ["confidence", "spoilt", "covered", "stretch"]
CHECKS = ["cycle_gap", "outlier"]  # these and `mirrored` are not in tables of 0.4.0
HEADER = ["specimen", *QUALITY, "failed", "repaired_via", "mirrored", *CHECKS]
SHOWN_COMPONENTS, DEVIATIONS = 3, 2
OTHER_UNIT = 5  # a specimen so many times larger or smaller than most is in another unit


class Specimen(NamedTuple):
    registration: Registration
    via: str  # the name of the specimen that stood in for the template, if any


def check_collection(folder: Path) -> None:
    """Its files have fixed names, so it must be ours."""
    if folder.exists() and not (folder / "kept").is_dir():
        raise BadFileError(folder, "was not made by this command; choose another -o")
    (folder / "kept").mkdir(parents=True, exist_ok=True)


def earlier_specimens(folder: Path, template: Mesh, targets: list[Path]) -> dict[str, Specimen]:
    """By name, what earlier runs laid on other targets. Deleting NAME.ply takes one out."""
    if not (table := folder / "quality.csv").exists():
        return {}
    marks, found = set(map(origin_mark, targets)), {}
    try:
        with table.open(encoding="utf-8", newline="") as file:
            older = dict.fromkeys(["mirrored", *CHECKS], "")
            rows = [
                {key: unescape_formula((older | row)[key]) for key in HEADER}
                for row in DictReader(file)
            ]
        quality: list[Json] = [
            {key: float(row[key]) for key in QUALITY}
            | {key: float(row[key] or "nan") for key in CHECKS}
            | {"mirrored": row["mirrored"] == "1"}
            for row in rows
        ]
    except (KeyError, ValueError, TypeError, CsvError):
        raise BadFileError(table, "is not as this command wrote it; choose another -o") from None
    for row, values in zip(rows, quality, strict=True):
        file_name = folder.parent / f"{row['specimen']}.ply"
        if (mark := mark_of(file_name)) is None or mark in marks:
            continue
        with reading(file_name, [".ply"]):
            laid, confidence = ply.parse(file_name), ply.vertex_property(file_name, "confidence")
        is_alike = len(laid.vertices) == len(template.vertices)
        if not (is_alike and np.array_equal(laid.corners, template.faces.ravel())):
            raise BadFileError(file_name, "was registered with another template; choose another -o")
        none = np.empty(0, int)
        found[row["specimen"]] = Specimen(
            Registration(laid.vertices, none, none, confidence, via=-1, **values),
            row["repaired_via"],
        )
    return found


def write_collection(
    folder: Path,
    template: Mesh,
    specimens: dict[str, Specimen],
    marks: SurfaceLandmarks | None,
    up: str,
) -> None:
    """Write the specimens' quality, shape space, landmarks and picture to `folder`."""
    named = {name: one.registration for name, one in specimens.items()}
    done = Registered(template, dict(enumerate(named.values())))
    space = done.shape_space()
    quality = (
        [
            name,
            *(f"{getattr(one, key):.4f}" for key in QUALITY),
            *(str(int(one.failed)), via, str(int(one.mirrored))),
            *("" if np.isnan(value := getattr(one, key)) else f"{value:.4f}" for key in CHECKS),
        ]
        for name, (one, via) in specimens.items()
    )
    write_csv(folder / "quality.csv", HEADER, quality)
    components = [f"PC{number + 1}" for number in range(len(space.variances))]
    scores = (
        [name, *(f"{value:.10g}" for value in (size, *row))]
        for name, size, row in zip(named, space.sizes, space.scores, strict=True)
    )
    write_csv(folder / "scores.csv", ["specimen", "centroid_size", *components], scores)
    arrays: dict[str, Any] = (
        space._asdict() | SHAPE_SPACE_FORMAT.stamp() | {"faces": done.template.faces}
    )
    with replacing(folder / "shape_space.npz") as draft, draft.open("wb") as file:
        np.savez(file, names=list(named), trusted=done.trusted, **arrays)
    with replacing(folder / "mean.ply") as draft:
        write_ply(draft, space.mean, done.template.faces, [f"{MARK}a collection"])
    with replacing(folder / "procrustes.tps") as draft:
        write_tps(draft, dict(zip(named, space.aligned, strict=True)))
    if marks:
        with replacing(folder / "landmarks.tps") as draft:
            write_tps(draft, {name: marks.on(one.vertices) for name, one in named.items()})
    elif (folder / "landmarks.tps").exists():
        tell(
            folder / "landmarks.tps", "is an earlier run's; give --landmarks to bring it up to date"
        )
    _tell_other_units(dict(zip(named, space.sizes, strict=True)))
    steps = (
        DEVIATIONS
        * np.sqrt(space.variances[:SHOWN_COMPONENTS, None, None])
        * space.components[:SHOWN_COMPONENTS]
    )
    for stale in folder.glob("pc[0-9]_*us.ply"):
        stale.unlink()
    for (number, step), (word, sign) in product(enumerate(steps, 1), (("minus", -1), ("plus", 1))):
        with replacing(folder / f"pc{number}_{word}.ply") as draft:
            write_ply(draft, space.mean + sign * step, template.faces, [f"{MARK}a collection"])
    draw_specimens(folder / "sheet.png", template, named, space.aligned, marks, up)
    draw_scores(folder / "scores.png", named, space)
    draw_components(folder / "components.png", template, space, steps, up)


def _tell_other_units(sizes: dict[str, float]) -> None:
    usual = np.sort([*sizes.values()])[len(sizes) // 2]
    for name, size in sizes.items():
        if not 1 / OTHER_UNIT < size / usual < OTHER_UNIT:
            tell(
                Path(name),
                f"it is {size / usual:.3g} times the size of most specimens, so it seems to be in "
                "other units; its centroid size and landmarks stay in those",
            )
