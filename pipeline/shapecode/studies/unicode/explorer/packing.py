"""Arrays as text, which workflow/report/scripts/packing.js turns back."""

import base64
import gzip

import numpy as np

from shapecode.support.types import Array, Settings


def packed(values: Array, kind: str) -> Settings:
    """`kind` is uint8, int8 or float32. The values must fit it."""
    stored = np.ascontiguousarray(values, np.dtype(kind).newbyteorder("<"))
    return {"kind": kind, "gzip": base64.b64encode(gzip.compress(stored.data, 6, mtime=0)).decode()}


def quantised(rows: Array, kind: str) -> Settings:
    """A matrix as whole numbers, with a scale for each row."""
    scales = np.abs(rows).max(axis=1).clip(1e-12) / np.iinfo(kind).max
    return {
        "whole": packed(np.rint(rows / scales[:, None]), kind),
        "scales": packed(scales, "float32"),
    }
