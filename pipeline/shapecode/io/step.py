"""STEP, through cascadio's Open CASCADE: the solids as triangles, in millimetres."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shapecode.io import gltf
from shapecode.io.polygons import FormatError, Polygons

ANGLE = 0.1  # in radians, between neighbouring triangles of a curved face
DEFLECTION = 0.01  # of a triangle from its face, as a share of the face's size
MILLIMETRES = 1000  # in glTF's unit


def parse(path: Path) -> Polygons:
    """An assembly's parts are placed as it places them."""
    try:
        import cascadio
    except ImportError:
        raise FormatError("STEP needs the package cascadio; run 'pip install cascadio'") from None
    with _silenced():
        try:
            packed = cascadio.load(
                path.read_bytes(), "step", DEFLECTION, ANGLE, tol_relative=True, use_parallel=False
            )
        except RuntimeError:
            packed = b""
    if not packed:
        raise FormatError("malformed STEP, or it has no surfaces")
    polygons = gltf.parse(path, packed)
    return polygons._replace(vertices=MILLIMETRES * polygons.vertices)


@contextmanager
def _silenced() -> Iterator[None]:
    """Open CASCADE prints its complaints, which would end up in a command's CSV."""
    sys.stdout.flush()
    kept = [os.dup(stream) for stream in (1, 2)]
    try:
        with Path(os.devnull).open("w") as nowhere:
            for stream in (1, 2):
                os.dup2(nowhere.fileno(), stream)
            yield
    finally:
        for stream, copy in enumerate(kept, 1):
            os.dup2(copy, stream)
            os.close(copy)
