"""Download and unpack one source. A failure is recorded, so that the rest of a study runs."""

import json
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import py7zr
from filelock import FileLock

from shapecode.datasets.fetching import HUB, FetchError, fetch_file, fetch_snapshot, first_to_answer
from shapecode.datasets.sources import ADDRESSES, is_present
from shapecode.storage.atomic import replacing
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.types import Json

DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, py7zr.exceptions.ArchiveError),
    *(zlib.error, lzma.LZMAError, EOFError, OSError),
)


def download(outcome: Path, recipe: Json) -> None:
    """Download and unpack one source. A failure is recorded, not raised, so the run goes on.

    `outcome` is left empty, or holds the cause of the failure.
    """
    cause = ""
    try:
        # A query may hold a token, and Snakemake logs a job's command and params.
        hidden = json.loads(os.getenv(ADDRESSES, "{}")).get(recipe["into"])
        _obtain({"addresses": hidden} | recipe)
    except ShapecodeError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or type(error).__name__
    print(f"{recipe['title']}: {cause or 'ready'}", file=sys.stderr)
    with replacing(outcome) as draft:
        draft.write_text(cause, encoding="utf-8")


def _obtain(recipe: Json) -> None:
    into = Path(recipe["folder"], recipe["into"])
    # What a stopped run had finished stays here, and `into` appears only when all is done.
    scratch = into.with_name(f".{into.name}.partial")
    into.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(into.with_name(f".{into.name}.lock")):
        if is_present(into):
            return
        scratch.mkdir(exist_ok=True)
        draft = scratch / "whole"
        if "{synset}" in recipe["file"]:
            for synset in bundled_yaml("config/shapenet_classes.yaml"):
                _bring(recipe | {"find": synset}, synset, scratch, draft / synset)
        else:
            _bring(recipe, "", scratch, draft)
        draft.replace(into)
        shutil.rmtree(scratch)


def _bring(recipe: Json, synset: str, scratch: Path, draft: Path) -> None:
    if draft.exists():
        return
    name, placed = recipe["file"].replace("{synset}", synset), _placed(recipe, synset)
    addresses = [placed] if placed else [a.replace("{synset}", synset) for a in recipe["addresses"]]
    if not addresses:
        raise FetchError(f"{name} is not in the data folder, and is not to be downloaded")
    first_to_answer(addresses, lambda address: _bring_from(address, name, recipe, scratch, draft))


def _bring_from(address: str, name: str, recipe: Json, scratch: Path, draft: Path) -> None:
    if recipe.get("snapshot") and address.startswith(HUB):
        fetch_snapshot(address, scratch / "snapshot", recipe)
        (scratch / "snapshot").replace(draft)
        return
    file = fetch_file(address, name, scratch, recipe)
    try:
        if "find" in recipe:
            unpack(file, recipe["find"], recipe.get("keep", ["*"]), draft, "or_all" in recipe)
        else:
            with replacing(draft) as copy:
                shutil.copyfile(file, copy)
    finally:
        if file.parent == scratch:
            file.unlink()


def _placed(recipe: Json, synset: str) -> str | None:
    paths = (
        Path(folder, recipe["file"].replace("{synset}", synset)) for folder in recipe["placed"]
    )
    return next((str(path) for path in paths if path.is_file()), None)


def unpack(archive: Path, find: str, keep: list[str], into: Path, or_all: bool = False) -> None:
    """Make `into` from the archive's folder named `find`, whole or not at all.

    With `or_all`, an archive with no such folder gives the innermost one that holds all its files.
    """
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into.parent, prefix=".unpacking") as scratch:
        choose = _Chooser(archive, find, keep, Path(scratch), or_all)
        try:
            _extract(archive, choose, Path(scratch, "all"))
        except DAMAGE as error:
            raise BadFileError(Path(archive.name), f"cannot be unpacked ({error})") from None
        Path(scratch, "all", choose.root).rename(into)


class _Chooser:
    def __init__(
        self, archive: Path, find: str, keep: list[str], scratch: Path, or_all: bool
    ) -> None:
        self.name, self.find, self.keep, self.scratch = Path(archive.name), find, keep, scratch
        self.root, self.or_all = PurePosixPath(), or_all

    def __call__(self, sizes: dict[str, int]) -> list[str]:
        """Of an archive's regular files, those to extract."""
        paths = {name: PurePosixPath(name) for name in sizes if "__MACOSX" not in name}
        if any(path.is_absolute() or ".." in path.parts for path in paths.values()):
            raise BadFileError(self.name, "holds a path that leads outside it")
        roots = {up for path in paths.values() for up in path.parents if up.name == self.find}
        if self.or_all and paths and not roots:
            roots = {PurePosixPath(os.path.commonpath([path.parent for path in paths.values()]))}
        if not roots:
            raise BadFileError(self.name, f"holds no folder named {self.find}")
        self.root = min(roots, key=lambda root: (len(root.parts), root))
        chosen = [
            name
            for name, path in paths.items()
            if path.is_relative_to(self.root) and any(map(path.match, self.keep))
        ]
        if not chosen:
            raise BadFileError(self.name, f"holds no {' or '.join(self.keep)}")
        if (needed := sum(sizes[name] for name in chosen)) > shutil.disk_usage(self.scratch).free:
            raise BadFileError(self.name, f"needs {needed / 1e9:.1f} GB, more than the disk has")
        return chosen


def _extract(archive: Path, choose: _Chooser, folder: Path) -> None:
    """Links and devices are never extracted."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            sizes = {one.filename: one.file_size for one in zipped.infolist() if not one.is_dir()}
            zipped.extractall(folder, choose(sizes))
    elif py7zr.is_7zfile(archive):
        with py7zr.SevenZipFile(archive) as packed:
            sizes = {one.filename: one.uncompressed for one in packed.list() if one.is_file}
            packed.extract(folder, choose(sizes))
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            members = {one.name: one for one in tar if one.isfile()}
            chosen = choose({name: one.size for name, one in members.items()})
            tar.extractall(folder, [members[name] for name in chosen], filter="data")
    else:
        raise BadFileError(Path(archive.name), "not a whole zip, 7z or tar archive")
