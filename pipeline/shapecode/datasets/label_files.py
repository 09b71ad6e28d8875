"""Files of part labels and of keypoints that lie beside a mesh."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from shapecode.datasets.spreadsheets import SEPARATORS, filled_lines, read_sheet
from shapecode.geometry.mesh import Mesh
from shapecode.io.finding import LABEL_ENDINGS
from shapecode.io.meshes import PARSERS, parse_polygons
from shapecode.support.errors import BadFileError
from shapecode.support.text import name_key, spellings
from shapecode.support.types import Array

NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
INDEXED = re.compile(rf'"?([0-9]{{1,9}})"?[ {SEPARATORS}]+(.+)')
Lines = list[tuple[int, str]]
GAPS = f" {SEPARATORS}"
FACES = re.compile(f"[0-9{GAPS}]+")
NAME_THEN_FACES = re.compile(f"(.*[^0-9{GAPS}][0-9]*+)[{GAPS}]([0-9{GAPS}]++)")
COLUMNS = {"name": ["name", "keypoint", "label", "id"], "x": ["x"], "y": ["y"], "z": ["z"]}


def read_labels(path: Path, counts: dict[str, int]) -> Array:
    """`counts` names what may be labelled, such as "vertices", and how many there are."""
    every = filled_lines(path)
    uncommented = [(number, line) for number, line in every if not line.startswith("#")]
    # A label may start with # too, as a colour does.
    lines = next((some for some in (uncommented, every) if len(some) in counts.values()), None)
    for some in (lines, uncommented[1:]):  # the second has lost a header
        if some and len(some) in counts.values() and (indexed := _in_order_of_index(some)):
            lines = indexed
            break
    if lines is None:
        expected = " and ".join(f"{count:,} {name}" for name, count in counts.items())
        cause = f"{len(uncommented):,} labels, but the mesh has {expected}"
        raise BadFileError(path, f"{cause}; give one a line, with no title or header")
    labels: dict[str, str] = {}
    for number, line in lines:
        if line not in labels:
            labels[line] = _label(path, number, line)
    return np.array([labels[line] for _, line in lines], object)


def _in_order_of_index(lines: Lines) -> Lines:
    """Without a first column that counts them from 0 or 1, or nothing if there is none."""
    by_index = {}
    for number, line in lines:
        if not (found := INDEXED.fullmatch(line.rstrip(f"{SEPARATORS} "))):
            return []
        by_index[int(found[1])] = number, found[2]
    order = range(min(*by_index, 1), min(*by_index, 1) + len(lines))
    return [by_index[index] for index in order] if set(order) == by_index.keys() else []


def _label(path: Path, number: int, line: str) -> str:
    """`leg, left` is one label. A number beside a name would make each line a label of its own."""
    line = line.strip(f"{SEPARATORS} ")
    if line.startswith('"') and line.count('"') % 2:
        raise BadFileError(path, f"line {number} opens a quote that it does not close")
    separator = next((mark for mark in SEPARATORS if mark in line), ",")
    cells = [cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=separator))]
    if len(cells) > 1 and (line.startswith('"') or any(map(NUMBER.fullmatch, cells))):
        cause = f"line {number} has {len(cells)} columns, not one label; quote it if it is one"
        raise BadFileError(path, cause)
    return cells[0] if line.startswith('"') else line


def read_face_parts(mesh_path: Path, mesh: Mesh, path: Path | None = None) -> Array:
    """The part of each face of the mesh's file."""
    path = path or mesh_path.with_name(f"{mesh_path.stem}_labels.txt")
    if not path.is_file():
        raise BadFileError(path, "this file of labels is missing")
    of_face: dict[int, str] = {}
    for number, part, faces in _listed(path):
        for face in map(int, re.findall("[0-9]{1,18}", faces)):
            if face == 0:
                raise BadFileError(path, f"line {number} has a face 0, but they count from 1")
            if of_face.setdefault(face - 1, part) != part:
                cause = f"line {number} puts face {face} in {part!r}, but it is in"
                raise BadFileError(path, f"{cause} {of_face[face - 1]!r}")
    used, last = mesh.source_faces.max() + 1, max(of_face, default=0) + 1
    if last > used and last > (count := len(parse_polygons(mesh_path).sizes)):
        raise BadFileError(path, f"it labels face {last:,}, but the mesh has {count:,}")
    parts = np.array([of_face.get(face, "") for face in range(used)])
    if (bare := mesh.source_faces[parts[mesh.source_faces] == ""]).size:
        raise BadFileError(path, f"face {bare[0] + 1} has no label")
    return parts


def _listed(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line of faces, with its number and its part. A name may end in a number, as `leg 1`."""
    lines = [(number, line) for number, line in filled_lines(path) if not line.startswith("#")]
    apart, part = any(FACES.fullmatch(line) for _, line in lines), ""
    for number, line in lines:
        if FACES.fullmatch(line):
            if not part:
                raise BadFileError(path, f"line {number} lists faces before any part's name")
            yield number, part, line
        elif apart:
            part = " ".join(line.strip(f'{GAPS}":').split())
        elif together := NAME_THEN_FACES.fullmatch(line):
            yield number, together[1].strip('":'), together[2]


def label_file(shape: Path, kind: str) -> Path | None:
    """A shape's file of parts or keypoints. Beside a mesh and a cloud, it is the mesh's."""
    if not shape.parent.is_dir():
        return None
    files = _by_lower_ending(shape.parent, shape.parent.stat().st_mtime_ns)
    if shape.suffix.lower() not in PARSERS and any(shape.stem + end in files for end in PARSERS):
        return None
    return next(filter(None, (files.get(shape.stem + end) for end in LABEL_ENDINGS[kind])), None)


@lru_cache(64)
def _by_lower_ending(folder: Path, modified: int) -> dict[str, Path]:
    """A folder's meshes and label files. `modified` keeps the cache fresh."""
    return {
        file.name[: -len(ending)] + ending: file
        for file in sorted(folder.iterdir())
        for ending in chain(PARSERS, *LABEL_ENDINGS.values())
        if file.name.lower().endswith(ending)
    }


def read_parts(mesh_path: Path, file: Path, mesh: Mesh) -> Array:
    """The part of each face of the mesh's file, from NAME_labels.txt or a label on each line."""
    if file.name.lower().endswith("_labels.txt"):
        return read_face_parts(mesh_path, mesh, file)
    faces = len(parse_polygons(mesh_path).sizes)  # those that were dropped count too
    parts = read_labels(file, {"vertices": len(mesh.vertices), "faces": faces}).astype(str)
    if len(parts) != len(mesh.vertices):
        return parts
    first, second, third = _spelt_alike(parts)[mesh.faces].T
    of_faces = np.full(faces, "", first.dtype)
    of_faces[mesh.source_faces] = np.where(second == third, second, first)
    return of_faces


def parts_beside(mesh_path: Path, mesh: Mesh) -> Array:
    """The part of each face of the mesh's file, from whichever file of labels lies beside it."""
    file = label_file(mesh_path, "parts") or mesh_path.with_name(f"{mesh_path.stem}_labels.txt")
    return read_parts(mesh_path, file, mesh)


def read_point_parts(file: Path, count: int) -> Array:
    """The part (count,) of each point of a cloud."""
    return _spelt_alike(read_labels(file, {"points in all": count}).astype(str))


def _spelt_alike(parts: Array) -> Array:
    names, numbers = np.unique(parts, return_inverse=True)
    return np.array(list(map(spellings(names.tolist()).get, names)))[numbers]


def read_keypoints(file: Path) -> dict[str, Array]:
    """Each keypoint's place (3,), by its name."""
    keypoints = {}
    for row in read_sheet(file, COLUMNS, required=4):
        try:
            point = np.asarray_chkfinite([row[axis] for axis in "xyz"], float)
        except ValueError:
            cause = f"line {row['line']}: x, y and z must be numbers with decimal points"
            raise BadFileError(file, cause) from None
        if (name := name_key(row["name"])) in keypoints:
            raise BadFileError(file, f"line {row['line']}: a second keypoint named {name!r}")
        keypoints[name] = point
    return keypoints
