"""Files that only save time. One that is damaged is made again, and none is needed."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from shapecode.storage.atomic import replacing


def cached_bytes(path: Path, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept at `path` with its checksum beside it."""
    seal = path.with_name(f"{path.name}.crc")
    with suppress(OSError):
        if seal.read_bytes() == _checksum(content := path.read_bytes()):
            return content
    content = make()
    try:
        for file, kept in ((path, content), (seal, _checksum(content))):
            with replacing(file) as draft:
                draft.write_bytes(kept)
    except OSError as error:
        warn_unusable(path, error.strerror or str(error))
    return content


@cache  # so that it is said once
def warn_unusable(path: Path, cause: str) -> None:
    advice = "so nothing is kept for next time; it is safe to delete"
    print(f"warning: {path} cannot be used ({cause}), {advice}", file=sys.stderr)


def _checksum(content: bytes) -> bytes:
    return b"%d %08x\n" % (len(content), zlib.crc32(content))
