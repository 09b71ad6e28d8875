"""LAS and LAZ, through laspy. Survey coordinates need all of float64."""

from pathlib import Path

import numpy as np

from shapecode.io.polygons import FormatError, check_point_count
from shapecode.support.types import Array

BLOCK_POINTS = 2**16


def parse(path: Path) -> Array:
    """The file's points (N, 3)."""
    import laspy

    try:
        with laspy.open(path, read_evlrs=False) as reader:
            header, used = reader.header, 0
            check_point_count(header.point_count)
            points = np.empty((header.point_count, 3))
            # LAZ is unpacked on all cores, if it is asked for enough at once.
            for block in reader.chunk_iterator(BLOCK_POINTS << 4 * header.are_points_compressed):
                rows = points[used : (used := used + len(block))]
                for axis, name in enumerate("XYZ"):
                    rows[:, axis] = block.array[name] * header.scales[axis] + header.offsets[axis]
    except (laspy.LaspyException, ValueError, RuntimeError, OverflowError) as error:
        raise FormatError(f"cut short, or not LAS ({str(error)[:80]})") from None
    if used < len(points):
        raise FormatError(f"cut short: the header declares {len(points):,} points")
    return points
