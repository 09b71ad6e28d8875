"""Finding files, and naming them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from shapecode.support.errors import BadFileError

Refuse = Callable[[BadFileError], None]
# Every run that makes shapes or pictures leaves one of these in its results folder.
RUN_LOGS = ("catalogue.log", "generate.log", "generate_creatures.log", "analyse")
RUN_FOLDERS = ("work", "figures", "rasters.zarr")


def stop(error: BadFileError) -> None:
    """The `Refuse` that raises the error."""
    raise error


def walk_files(root: Path, refuse: Refuse = stop) -> Iterator[Path]:
    """Every file under `root`."""
    return (folder / name for folder, names in walk_folders(root, refuse) for name in names)


def walk_folders(root: Path, refuse: Refuse = stop) -> Iterator[tuple[Path, list[str]]]:
    """Files at any depth and through links, but not hidden ones, system leftovers or a run's own.

    A folder that cannot be listed goes to `refuse`, since its shapes would be lost in silence.
    """
    pending, visited = [root], set()  # a stack, since os.walk recurses on Python 3.11
    while pending:
        folder = pending.pop()
        try:
            if (identity := ((stat := folder.stat()).st_dev, stat.st_ino)) in visited:
                continue
            visited.add(identity)
            with os.scandir(folder) as listed:
                is_folder = {one.name: _is_folder(one) for one in listed if _shown(one.name)}
        except OSError as error:
            refuse(BadFileError(folder, f"cannot be listed ({error.strerror})"))
            continue
        made = RUN_FOLDERS if is_folder.get("logs") and _holds_a_run(folder) else ()
        names = sorted(is_folder)
        pending += [folder / name for name in names[::-1] if is_folder[name] and name not in made]
        files = [name for name in names if not is_folder[name]]
        for name in [name for name in files if "." not in name]:
            if not os.access(folder / name, os.F_OK):
                cause = "cannot be opened; it may be a broken link to a folder"
                refuse(BadFileError(folder / name, cause))
                files.remove(name)
        yield folder, files


def as_text(path: Path | str) -> str:
    """A name that can be printed and stored even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir() if not entry.is_symlink() or os.access(entry, os.F_OK) else False


def _holds_a_run(folder: Path) -> bool:
    return any(os.path.lexists(Path(folder, "logs", name)) for name in RUN_LOGS)


def _shown(name: str) -> bool:
    return not name.startswith((".", "__MACOSX")) and name != "lost+found"


def typed_path(text: str) -> str:
    """A path from a user's table, in one spelling, whichever system it was typed on."""
    return os.path.normpath(text.replace("\\", "/"))


def path_or_none(given: object) -> Path | None:
    """The path, if that is what was given and not an array."""
    return Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
