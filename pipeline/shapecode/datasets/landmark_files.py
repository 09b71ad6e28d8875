"""Landmarks in the files of 3D Slicer, MeshLab, Landmark Editor and tpsDig, or in a typed table."""

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from shapecode.datasets.deformable.landmarks import COMMENT
from shapecode.datasets.spreadsheets import filled_lines, read_user_text
from shapecode.io.clouds.text import layout_of, named_columns, numeric_columns
from shapecode.io.columns import SPACES, Layout
from shapecode.io.polygons import FormatError
from shapecode.io.writing import write_tps
from shapecode.support.errors import BadFileError
from shapecode.support.text import csv_line, listed, unescape_formula
from shapecode.support.types import Array

LPS, RAS = "LPS", "RAS"
BETWEEN_SYSTEMS = np.array([-1, -1, 1])
TABLE, SLICER_TABLE = ".csv", ".slicer.csv"
NAME_HEADINGS = ("name", "landmark", "label", "id")
FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.0.json#"
)
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
MOST_LANDMARKS = 10_000
ABSENT = 9999  # Landmark Editor's coordinate for a point that is missing
Rows = list[tuple[str, list[float]]]  # each a name, and x, y and z or one vertex


class Landmarks(NamedTuple):
    names: list[str]
    places: Array  # (N, 3), or (N, 1) for vertices
    form: str = TABLE  # the ending of such a file
    system: str | None = None  # LPS or RAS, if the file says

    def in_system(self, system: str | None) -> "Landmarks":
        """Converted, if both this file and the other say which system they are in."""
        if not (self.system and system) or self.system == system:
            return self
        return self._replace(places=self.places * BETWEEN_SYSTEMS, system=system)


def read_landmark_file(path: Path, specimen: str = "") -> Landmarks:
    """Those with no name are numbered from 1. Of a TPS file of many, the one with this ID."""
    text, form = read_user_text(path), path.suffix.lower()
    system: str | None = None
    try:
        if form == ".json":
            form, (rows, system) = ".mrk.json", _markups(text)
        elif form == ".fcsv":
            rows, system = _fiducials(text)
        elif form == ".tps":
            rows = _tps(text, specimen)
        elif form == ".pp":
            rows = _picked_points(text)
        else:
            rows, system = _table(filled_lines(path))
            is_editors = form == ".pts" and text.lstrip().lower().startswith("version")
            form = ".pts" if is_editors else SLICER_TABLE if system else TABLE
            rows = [row for row in rows if not (is_editors and row[1] == [ABSENT] * 3)]
        places = np.asarray_chkfinite([place for _, place in rows], float)
    except FormatError as error:
        raise BadFileError(path, str(error)) from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        SyntaxError,
        RecursionError,
        csv.Error,
    ) as error:
        raise BadFileError(path, f"cannot be read as landmarks ({error!s:.100})") from None
    if not 0 < len(rows) <= MOST_LANDMARKS or places.shape[1:] not in ((1,), (3,)):
        cause = f"needs 1 to {MOST_LANDMARKS:,} landmarks, each a vertex or x, y and z"
        raise BadFileError(path, cause)
    names = [str(name) or str(at) for at, (name, _) in enumerate(rows, 1)]
    return Landmarks(names, places, form, system)


def landmark_file_beside(mesh: Path) -> Path:
    """The one file of landmarks that has the mesh's name."""
    endings = (".mrk.json", ".fcsv", ".tps", ".pp", ".pts", ".csv", ".tsv", ".txt")
    names = {f"{mesh.stem}{mid}{end}".lower() for mid in ("", ".landmarks") for end in endings}
    found = sorted(
        one for one in mesh.parent.iterdir() if one.name.lower() in names - {mesh.name.lower()}
    )
    if len(found) != 1:
        having = listed(one.name for one in found) or "none"
        raise BadFileError(
            mesh, f"needs one file of landmarks with its name beside it, but has {having}"
        )
    return found[0]


def declared_system(mesh: Path) -> str | None:
    """LPS or RAS, which 3D Slicer notes in the header of a model that it saves."""
    with mesh.open("rb") as file:
        found = re.search(rb"SPACE=(LPS|RAS)", file.read(1024))
    return found[1].decode() if found else None


def write_landmark_file(path: Path, marks: Landmarks, specimen: str) -> None:
    """In the form that `marks` were read from."""
    if marks.form == ".tps":
        write_tps(path, {specimen: marks.places})
        return
    named = [
        (name, [f"{one:.10g}" for one in place]) for name, place in zip(*marks[:2], strict=True)
    ]
    if marks.form == ".mrk.json":
        points = [{"label": name, "position": list(map(float, place))} for name, place in named]
        markup = {"type": "Fiducial", "coordinateSystem": marks.system, "controlPoints": points}
        text = json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=1) + "\n"
    elif marks.form == ".fcsv":
        header = ["Markups fiducial file version = 4.13", f"CoordinateSystem = {marks.system}"]
        text = "".join(f"# {line}\n" for line in [*header, f"columns = {FCSV_COLUMNS}"])
        for at, (name, place) in enumerate(named, 1):
            text += csv_line([str(at), *place, *"0001110", name, "", ""])
    elif marks.form == ".pp":
        root = ElementTree.Element("PickedPoints")
        for name, (x, y, z) in named:
            ElementTree.SubElement(root, "point", x=x, y=y, z=z, active="1", name=name)
        ElementTree.indent(root)
        text = f"<!DOCTYPE PickedPoints>\n{ElementTree.tostring(root, 'unicode')}\n"
    elif marks.form == ".pts":
        rows = (" ".join(["_".join(name.split()), *place]) for name, place in named)
        text = "\n".join(["Version 1.0", str(len(named)), *rows, ""])
    else:
        header = (
            ["label", *str(marks.system).lower()]
            if marks.form == SLICER_TABLE
            else ["name", *"xyz"]
        )
        text = "".join(map(csv_line, [header, *([name, *place] for name, place in named)]))
    path.write_text(text, encoding="utf-8", errors="replace")


def _markups(text: str) -> tuple[Rows, str]:
    """Every list of points in the file, in the first one's system."""
    markups, rows = json.loads(text)["markups"], list[tuple[str, list[float]]]()
    systems = [_system(markup.get("coordinateSystem", LPS)) for markup in markups]
    for markup, system in zip(markups, systems, strict=True):
        signs = 1 if system == systems[0] else BETWEEN_SYSTEMS
        rows += [
            (point.get("label", ""), list(signs * np.array(point["position"], float)))
            for point in markup.get("controlPoints", [])
            if point.get("positionStatus", "defined") == "defined"
        ]
    return rows, systems[0]


def _fiducials(text: str) -> tuple[Rows, str]:
    """A file that names no system is from an old Slicer, which wrote RAS."""
    notes = dict(re.findall(r"^# *(CoordinateSystem|columns) *= *(\S+)", text, re.MULTILINE))
    columns = notes.get("columns", FCSV_COLUMNS).split(",")
    lines = [line for line in text.splitlines() if line.strip(" ,") and not line.startswith("#")]
    # A column past those that are named holds a point's status, of which 2 is "defined".
    rows = [
        row
        for row in csv.DictReader(lines, columns, "more")
        if row.get("more", "2")[0] in ("2", "")
    ]
    named = [
        (unescape_formula(row.get("label") or ""), [float(row[axis]) for axis in "xyz"])
        for row in rows
    ]
    return named, _system(notes.get("CoordinateSystem", RAS).strip(","))


def _system(name: str) -> str:
    if (system := {"0": RAS, "1": LPS}.get(name, name.upper())) not in (LPS, RAS):
        raise FormatError(f"its coordinate system is {name!r:.20}, but must be LPS or RAS")
    return system


def _tps(text: str, specimen: str) -> Rows:
    records = re.split(r"(?im)^\s*LM3?\s*=", text)[1:]
    if len(records) > 1:
        own = rf"(?im)^\s*ID\s*=\s*{re.escape(specimen)}(\.\w+)?\s*$"
        if len(records := [one for one in records if re.search(own, one)]) != 1:
            raise FormatError(f"holds several specimens, and not just one has ID={specimen}")
    count, *lines = filter(str.strip, records[0].splitlines())
    numbers = [
        list(map(Layout().number, line.split())) for line in lines[: int(count)] if "=" not in line
    ]
    if len(numbers) != int(count) or any(len(row) != 3 for row in numbers):
        raise FormatError(
            f"it declares {int(count)} landmarks, but has not as many rows of x, y and z"
        )
    scale = re.search(r"(?im)^\s*SCALE\s*=\s*(\S+)", records[0])
    return [
        ("", list(np.multiply(row, Layout().number(scale[1]) if scale else 1))) for row in numbers
    ]


def _picked_points(text: str) -> Rows:
    return [
        (point.get("name", ""), [float(point.attrib[axis]) for axis in "xyz"])
        for point in ElementTree.fromstring(text).iter("point")
        if point.get("active") != "0"
    ]


def _table(lines: list[tuple[int, str]]) -> tuple[Rows, str | None]:
    """Rows with x, y and z are cut and headed as a cloud's are."""
    bare = [(number, _uncommented(line)) for number, line in lines]
    layout = next(filter(None, (layout_of(line) for _, line in reversed(bare))), None)
    if layout is None:
        return _distinct(_vertices(bare)), None
    # A row with a fault has two numbers, and must not pass for a title.
    first = next(
        at for at, (_, line) in enumerate(bare) if len(numeric_columns(layout.cells(line))) > 1
    )
    above = [line.lstrip("#/% ") for _, line in lines[:first]]
    headings = [cell.lower() for cell in layout.cells(above[-1])] if above else []
    system = next((one for one in (LPS, RAS) if set(one.lower()) <= set(headings)), None)
    table = [(number, layout.cells(line)) for number, line in bare[first:] if line]
    columns: tuple[int, ...] | None = tuple(map(headings.index, system.lower())) if system else None
    if not system and len({len(cells) for _, cells in table}) == 1:
        width = len(table[0][1]) - (not any(cells[-1] for _, cells in table))
        columns = named_columns(above, layout._replace(width=width), [cells for _, cells in table])
    named = next((headings.index(one) for one in NAME_HEADINGS if one in headings), None)
    rows = []
    for number, cells in table:
        numbers = numeric_columns(cells)
        axes = columns or numbers[-3:]
        if not (set(axes) <= set(numbers) and (columns or len(numbers) in (3, 4))):
            raise FormatError(f"line {number} must hold x, y and z, as the others do")
        others = [cell for at, cell in enumerate(cells) if cell and at not in axes]
        is_headed = columns and named is not None and len(headings) >= len(cells) > named
        name = cells[named or 0] if is_headed else " ".join(others)
        if not (system and "defined" in headings and cells[headings.index("defined")] == "0"):
            rows.append((number, unescape_formula(name), [layout.number(cells[at]) for at in axes]))
    return [row[1:] for row in rows] if system else _distinct(rows), system


def _vertices(lines: list[tuple[int, str]]) -> list[tuple[int, str, list[float]]]:
    rows = list[tuple[int, str, list[float]]]()
    for number, line in lines:
        mark = next((one for one in ";\t|," if one in QUOTED.sub("", line)), SPACES)
        cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        cells = [cell for one in cells if (cell := one.strip(" \t'"))]
        if len(numbers := numeric_columns(cells)) == 1:
            index = Layout().number(cells.pop(numbers[0]))
            rows.append((number, " ".join(cells), [index]))
        elif numbers or (rows and cells):
            raise FormatError(
                f"line {number} must hold one vertex index or x, y and z, as all must"
            )
    return rows


def _uncommented(line: str) -> str:
    """A # in quotes is text."""
    return line[
        : len(COMMENT.sub("", QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line)))
    ].strip()


def _distinct(rows: list[tuple[int, str, list[float]]]) -> Rows:
    seen = set()
    for number, name, _ in rows:
        if name and name in seen:
            raise FormatError(f"line {number}: a second landmark named {name!r}")
        seen.add(name)
    return [row[1:] for row in rows]
