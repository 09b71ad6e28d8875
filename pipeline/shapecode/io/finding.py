"""The shapes in a folder."""

import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapecode.io import pictures, shapes
from shapecode.io.arrays import MAX_COLUMNS
from shapecode.io.clouds.text import survey
from shapecode.io.derived import is_derived
from shapecode.io.meshes import PARSERS
from shapecode.io.polygons import FormatError
from shapecode.io.slicers import with_plates
from shapecode.support.files import Refuse, stop, walk_files, walk_folders
from shapecode.support.notes import tell

SUFFIXES = (*shapes.SUFFIXES, ".binvox", ".npy")
LABEL_ENDINGS = {"parts": (".seg", "_labels.txt"), "keypoints": ("_keypoints.csv",)}
UNREAD = (
    *(".3dm", ".3ds", ".abc", ".amf", ".blend", ".drc", ".dxf", ".e57", ".fbx", ".ifc", ".iges"),
    *(".igs", ".max", ".mesh", ".msh", ".npz", ".ptx", ".skp", ".splat", ".spz"),
    *(".usd", ".usda", ".usdc", ".usdz", ".vdb", ".vox", ".vrml", ".wrl", ".x3d"),
    *(".brep", ".c4d", ".dwg", ".f3d", ".fcstd", ".gii", ".ipt", ".jt", ".ksplat", ".lwo", ".ma"),
    *(".mb", ".rcp", ".rvt", ".sat", ".scad", ".sldasm", ".sldprt", ".sog", ".x_b", ".x_t"),
)
VOLUMES = (
    ".am",
    ".dcm",
    ".dicom",
    ".mgz",
    ".mha",
    ".mhd",
    ".mrc",
    ".nhdr",
    ".nii",
    ".nrrd",
    ".vti",
)
ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zip", ".zst")
MAX_NOTES = 20


def find_meshes(folder: Path) -> list[Path]:
    """For a published data set, whose other files are known not to be shapes."""
    meshes = [str(path) for path in walk_files(folder) if path.suffix.lower() in PARSERS]
    return list(map(Path, _original(meshes)))


def find_shapes(
    folder: Path, suffixes: Collection[str] = SUFFIXES, refuse: Refuse = stop
) -> list[Path]:
    """The files with these `suffixes` under `folder`, sorted."""
    return list(map(Path, _shape_files(folder, suffixes, refuse)))


def shapes_or_views(folder: Path, suffixes: Collection[str], refuse: Refuse) -> list[str]:
    """Shape files, or else the folders that hold pictures, as those are often only textures."""
    files = _shape_files(folder, {*suffixes, *pictures.SUFFIXES}, refuse)
    found = [file for file in files if not file.lower().endswith(pictures.SUFFIXES)]
    return found or list(map(str, sorted({Path(file).parent for file in files})))


def _shape_files(root: Path, suffixes: Collection[str], refuse: Refuse) -> list[str]:
    """As text, since making 100,000 Paths takes seconds. A file that looks like a shape, but is
    not taken for one, gets a note."""
    found, passed, certain = [], [], set(suffixes) - {".npy", *shapes.TABLE_SUFFIXES}
    for folder, names in walk_folders(root, refuse):
        prefix = str(folder / "_")[:-1]
        for name in names:
            is_certain = name[name.rfind(".") :].lower() in certain
            if (doubt := None if is_certain else _doubt(folder / name, suffixes)) is None:
                found += with_plates(prefix + name)
            elif doubt:
                passed.append((folder / name, doubt))
    _tell_passed_over(passed)
    return _original(found)


def _tell_passed_over(passed: list[tuple[Path, str]]) -> None:
    for path, cause in passed[:MAX_NOTES]:
        tell(path, f"passed over: {cause}")
    if more := passed[MAX_NOTES:]:
        kinds = ", ".join(sorted({path.suffix.lower() for path, _ in more}))
        print(f"note: {len(more):,} more files were passed over ({kinds})", file=sys.stderr)


def _original(paths: list[str]) -> list[str]:
    """What `segment` and `translate` wrote counts only in a folder that holds nothing else."""
    kept = [path for path in paths if not is_derived(path)]
    return sorted(kept or paths, key=lambda path: path.replace("/", "\0"))  # as Paths sort


def _doubt(path: Path, suffixes: Collection[str]) -> str | None:
    """None for a shape. Otherwise why it is passed over, or "" if it is nothing like one."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        if suffix in VOLUMES or path.name.lower().endswith(".nii.gz"):
            return "volume images are not read; export its surface as PLY, or its mask as NPY"
        if suffix in ARCHIVES:
            return "unpack it first"
        return "its format is not read; export it as PLY, OBJ or glTF" if suffix in UNREAD else ""
    if not path.is_file():
        return None  # reading it says what is wrong
    if suffix == ".npy":
        with suppress(ValueError, OSError):
            sides = [side for side in np.lib.format.open_memmap(path, "r").shape if side != 1]
            if len(sides) < 2 or (
                len(sides) == 2 and not (3 <= min(sides) <= MAX_COLUMNS < max(sides))
            ):
                return "its array is not a cloud, a grid or views"
    if suffix not in shapes.TABLE_SUFFIXES:
        return None
    if path.name.lower().endswith((*LABEL_ENDINGS["parts"], *LABEL_ENDINGS["keypoints"])):
        return ""
    try:
        rows = survey(path)[2]
    except OSError:
        return None
    except FormatError as error:
        return None if suffix == ".pts" else "" if str(error).startswith("no rows") else str(error)
    few = f"only {rows} rows of numbers; name the file itself if it is a cloud"
    return few if rows < shapes.MIN_CLOUD else None
