"""What `shapecode register` writes about its specimens as a whole."""

import textwrap
from csv import DictReader
from csv import Error as CsvError
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapecode.geometry.frame import framed, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.neighbours import nearest_on
from shapecode.io import ply
from shapecode.io.derived import MARK, mark_of, origin_mark
from shapecode.io.reading import reading
from shapecode.io.writing import write_ply, write_tps
from shapecode.matching.registration.collection import Registered, Registration
from shapecode.report.figures import new_figure
from shapecode.report.meshes import faded, position_colours, show_meshes
from shapecode.storage.atomic import replacing, write_csv
from shapecode.storage.versions import SHAPE_SPACE_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.notes import tell
from shapecode.support.text import unescape_formula
from shapecode.support.types import Array

COLLECTION = "collection"
QUALITY = ["confidence", "spoilt", "covered", "stretch"]
HEADER = ["specimen", *QUALITY, "failed", "repaired_via"]
ACROSS, MOST_SPECIMENS = 6, 59
BANDS = 12


class BarycentricLandmarks:
    """Each is held as weights on the corners of its nearest triangle."""

    def __init__(self, template: Mesh, places: Array) -> None:
        triangles, faces, weights = template.triangles, [], []
        for place in places:
            nearest = nearest_on(triangles, np.broadcast_to(place, (len(triangles), 3)))
            faces.append(face := np.linalg.norm(nearest - place, axis=1).argmin())
            first, *others = triangles[face]
            along = (nearest[face] - first) @ np.linalg.pinv(others - first)
            weights.append([1 - along.sum(), *along])
        self.corners, self.weights = template.faces[faces], np.array(weights)

    def on(self, vertices: Array) -> Array:
        return np.einsum("nc,nck->nk", self.weights, vertices[self.corners])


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
            rows = [{key: unescape_formula(row[key]) for key in HEADER} for row in DictReader(file)]
        quality = [{key: float(row[key]) for key in QUALITY} for row in rows]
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
    marks: BarycentricLandmarks | None,
    up: str,
) -> None:
    """Write the specimens' quality, shape space, landmarks and picture to `folder`."""
    named = {name: one.registration for name, one in specimens.items()}
    done = Registered(template, dict(enumerate(named.values())))
    space = done.shape_space()
    quality = (
        [name, *(f"{getattr(one, key):.4f}" for key in QUALITY), str(int(one.failed)), via]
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
    draw_specimens(folder / "sheet.png", done.template, named, space.aligned, up)


def draw_specimens(
    path: Path, template: Mesh, specimens: dict[str, Registration], aligned: Array, up: str
) -> None:
    """The least confident come first. Bands show sliding, and what is in doubt is grey."""
    rotation, names, used = upright_rotation(up), list(specimens), np.unique(template.faces)
    order = np.argsort([one.confidence for one in specimens.values()], kind="stable")
    stood = framed(template.vertices, template.vertices[used], rotation)
    dark = np.floor(BANDS * stood).sum(axis=1, keepdims=True) % 2
    colours = position_colours(stood, template.faces) * (1 - 0.2 * dark)
    panels = [("template", "", template.vertices, colours)]
    for at in order[:MOST_SPECIMENS]:
        one = specimens[names[at]]
        note = f"confidence {one.confidence:.2f}" + (": failed" if one.failed else "")
        panels.append((names[at], note, aligned[at], faded(colours, one.vertex_confidence)))
    across, down = min(len(panels), ACROSS), -(-len(panels) // ACROSS)
    figure = new_figure(2 * across, 2.3 * down)
    for at, (name, note, vertices, painted) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, at)
        show_meshes(axes, (framed(vertices, vertices[used], rotation), template.faces, painted))
        axes.set_title(textwrap.fill(name[-56:], 28), size=8)
        axes.set_xlabel(note, size=8, color="C3" if note.endswith("failed") else "0.3")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=130)
