"""Take one folder out of an archive, and nothing that could land anywhere else."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import py7zr

from shapecode.support.errors import BadFileError

DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, py7zr.exceptions.ArchiveError),
    *(zlib.error, lzma.LZMAError, EOFError, OSError),
)


def unpack(archive: Path, find: str, keep: list[str], into: Path) -> None:
    """Make `into` from the archive's folder named `find`, whole or not at all."""
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into.parent, prefix=".unpacking") as scratch:
        choose = _Chooser(archive, find, keep, Path(scratch))
        try:
            _extract(archive, choose, Path(scratch))
        except DAMAGE as error:
            raise BadFileError(Path(archive.name), f"cannot be unpacked ({error})") from None
        Path(scratch, choose.root).rename(into)


class _Chooser:
    def __init__(self, archive: Path, find: str, keep: list[str], scratch: Path) -> None:
        self.name, self.find, self.keep, self.scratch = Path(archive.name), find, keep, scratch
        self.root = PurePosixPath()

    def __call__(self, sizes: dict[str, int]) -> list[str]:
        """Of an archive's regular files, those to extract."""
        paths = {name: PurePosixPath(name) for name in sizes if "__MACOSX" not in name}
        if any(path.is_absolute() or ".." in path.parts for path in paths.values()):
            raise BadFileError(self.name, "holds a path that leads outside it")
        roots = {up for path in paths.values() for up in path.parents if up.name == self.find}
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
