"""What PrusaSlicer, Bambu Studio and their forks add to a 3MF: helper volumes, and plates.

Each plate of a file with several is a shape of its own, which is named as in `parts.3mf#2`.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from shapecode.io.polygons import FormatError

PRUSA, BAMBU = "Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"
MAX_SETTINGS_BYTES = 2**26
PLATE = re.compile(r"(.*\.3mf)#([0-9]{1,4})", re.I | re.S)


class Project(NamedTuple):
    """Objects are known by their ids in the file."""

    helper_faces: dict[int, list[slice]]  # of a mesh
    parts: dict[int, list[tuple[int, bool]]]  # each component's id, and whether it is printed
    plates: list[set[tuple[int, int]]]  # each object on it, and which of its placements that is


def read_project(path: Path) -> Project:
    """Empty for a 3MF that no slicer wrote."""
    try:
        with ZipFile(path) as archive:
            prusa, bambu = (_settings(archive, name) for name in (PRUSA, BAMBU))
        helpers = {
            int(one.attrib["id"]): [
                slice(int(volume.attrib["firstid"]), int(volume.attrib["lastid"]) + 1)
                for volume in one.findall("volume")
                if _value(volume, "volume_type", "ModelPart") != "ModelPart"
                or _value(volume, "modifier", "0") == "1"
            ]
            for one in prusa.findall("object")
        }
        parts = {
            int(one.attrib["id"]): [
                (int(part.attrib["id"]), part.get("subtype", "normal_part") == "normal_part")
                for part in one.findall("part")
            ]
            for one in bambu.findall("object")
        }
        plates = [
            {
                (int(_value(one, "object_id", "")), int(_value(one, "instance_id", "0")))
                for one in plate.findall("model_instance")
            }
            for plate in bambu.findall("plate")
        ]
    except (BadZipFile, zlib.error, RuntimeError, SyntaxError, LookupError, ValueError) as error:
        raise FormatError(f"malformed 3MF ({error})") from None
    return Project(helpers, parts, plates)


def with_plates(file: str) -> list[str]:
    """The file's name, or its plates' if several are in use."""
    if file[-4:].lower() == ".3mf":
        with suppress(FormatError, OSError):  # reading it says what is wrong
            used = [at for at, plate in enumerate(read_project(Path(file)).plates, 1) if plate]
            if len(used) > 1:
                return [f"{file}#{number}" for number in used]
    return [file]


def file_and_plate(path: Path) -> tuple[Path, int | None]:
    """For any shape's path: the file that holds it, and its plate's number if it names one."""
    found = PLATE.fullmatch(str(path))
    return (Path(found[1]), int(found[2])) if found else (path, None)


def _settings(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return Element("config")
    if archive.getinfo(name).file_size > MAX_SETTINGS_BYTES:
        raise FormatError(f"its {name} is over the limit of {MAX_SETTINGS_BYTES >> 20} MiB")
    return ElementTree.fromstring(archive.read(name))


def _value(element: Element, key: str, default: str) -> str:
    found = element.find(f"metadata[@key='{key}']")
    return default if found is None else found.get("value", default)
