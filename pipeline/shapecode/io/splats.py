"""Gaussian splats in a PLY file, read as the cloud of their centres."""

import numpy as np

from shapecode.io.polygons import FormatError, Polygons
from shapecode.support.types import Array

FAINT = 0.1  # an opacity; training leaves many such splats floating, which nobody sees
FAINT_LOGIT = np.log(FAINT / (1 - FAINT))  # as a plain file stores it
CHUNK, BITS, SHIFTS = 256, np.array([11, 10, 11]), np.array([21, 11, 0])


def unpacked(tables: dict[str, dict[str, tuple[Array, Array]]]) -> Polygons:
    """PlayCanvas's compressed form: each place is 32 bits, within the box of its chunk."""
    try:
        places, colours = (
            tables["vertex"][f"packed_{name}"][0].astype(np.int64) for name in ("position", "color")
        )
        chunks = np.arange(len(places)) // CHUNK
        low, high = (
            np.stack([tables["chunk"][f"{end}_{axis}"][0] for axis in "xyz"], axis=1)[chunks]
            for end in ("min", "max")
        )
    except (LookupError, ValueError):
        raise FormatError("a compressed splat file, but not in PlayCanvas's form") from None
    shares = (places[:, None] >> SHIFTS) % 2**BITS / (2**BITS - 1)
    return Polygons.from_points(low + shares * (high - low))._replace(
        faint=colours % 256 < 255 * FAINT
    )
