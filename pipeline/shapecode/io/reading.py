"""The checks that every shape file passes before it is parsed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from shapecode.io.polygons import FormatError
from shapecode.io.slicers import file_and_plate
from shapecode.support.errors import BadFileError

MAX_FILE_BYTES = 2**30
XML_SUFFIXES = (".dae", ".vtp", ".vtu")
WEB_PAGE = "a web page, not a shape; the download may have failed"
IMPOSTORS = {
    (b"<!doctype", b"<html"): WEB_PAGE,
    (b"version https://git-lfs",): "a Git LFS pointer, not a shape; run 'git lfs pull'",
    (b"\x00\x05\x16\x07",): "a macOS side file, not a shape",
    (b"\xff\xfe", b"\xfe\xff"): "UTF-16 text; save it as UTF-8",
}


@contextmanager
def reading(path: Path, suffixes: Collection[str]) -> Iterator[None]:
    """Check that a file is worth reading, and name it in any refusal."""
    try:
        _check_file(file_and_plate(path)[0], suffixes)
        with np.errstate(all="ignore"):  # the validator reports NaN and overflow itself
            yield
    except FormatError as error:
        raise BadFileError(path, str(error)) from None
    except OSError as error:
        raise BadFileError(path, error.strerror or str(error)) from None


def _check_file(path: Path, suffixes: Collection[str]) -> None:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if not path.is_file():
        raise FormatError("not a regular file")
    if suffix not in suffixes:
        raise FormatError(f"not a supported format ({', '.join(suffixes)})")
    if size == 0:
        raise FormatError("the file is empty")
    if size > MAX_FILE_BYTES:
        raise FormatError(f"larger than the limit of {MAX_FILE_BYTES // 2**30} GiB")
    with path.open("rb") as file:
        start = file.read(256).lstrip().lower()
    if start.startswith(b"<?xml") and suffix not in XML_SUFFIXES:
        raise FormatError(WEB_PAGE)
    for signatures, cause in IMPOSTORS.items():
        if start.startswith(signatures):
            raise FormatError(cause)
