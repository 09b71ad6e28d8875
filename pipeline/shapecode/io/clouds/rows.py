"""A published data set's cloud."""

from pathlib import Path

import numpy as np

from shapecode.io.clouds import pcd
from shapecode.io.polygons import FormatError
from shapecode.io.reading import reading
from shapecode.io.rows import Lines
from shapecode.support.types import Array


def read_point_rows(path: Path) -> Array:
    """At least 16 rows that start with xyz. Only text keeps further columns."""
    with reading(path, [path.suffix.lower()]):
        if path.suffix.lower() == ".pcd":
            table: Array | None = pcd.parse(path)
        else:
            table = Lines.of(path.read_bytes()).numbers("points").table()
        if table is None or len(table) < 16 or table.shape[1] < 3 or not np.isfinite(table).all():
            raise FormatError("needs at least 16 rows of finite numbers, all of one length")
        return table
