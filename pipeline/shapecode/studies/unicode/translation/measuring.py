"""How good decoded rasters are, as rows of the reconstruction and blend tables."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.representations import representation
from shapecode.storage.records import write_rows
from shapecode.studies.unicode.translation import ONE_PIECE
from shapecode.support.types import Array

MAX_BLENDS = 1000
BLEND_COLUMNS = ["method", "same_class", "one_piece", "volume"]


def likeness_rows(
    ids: Array, source: str, target: str, decoded: Array, truth: Array
) -> Iterator[pd.DataFrame]:
    """Each shape's value of each of the target's measures."""
    kind = representation(target)
    measures = {kind.MEASURE: kind.likeness}
    if hasattr(kind, "fine_likeness"):
        measures[kind.FINE_MEASURE] = kind.fine_likeness
    for measure, likeness in measures.items():
        path = {"source": source, "target": target, "measure": measure}
        yield pd.DataFrame({"id": ids, **path, "value": likeness(decoded, truth)}).dropna()


def blend_rows(
    method: str, name: str, truth: Array, labels: Array, blend: Callable[[Array, Array], Array]
) -> pd.DataFrame:
    """For random pairs, the same for every method: whether the middle is whole, and its volume.

    `blend` gives the middles between two lists of rows. Volumes are shares of the true ends' mean.
    """
    order = np.random.default_rng(0).permutation(len(truth))
    first, second = order[:MAX_BLENDS], np.roll(order, 1)[:MAX_BLENDS]
    middles = blend(first, second)
    volumes, true = (one.reshape(len(one), -1).sum(axis=1) for one in (middles, truth))
    whole = (representation(name).largest_piece(middles) >= ONE_PIECE * volumes) & (volumes > 0)
    shares = volumes / ((true[first] + true[second]) / 2).clip(1)
    alike = (labels[first] == labels[second]) & (labels[first] != "")
    return pd.DataFrame(dict(zip(BLEND_COLUMNS, (method, alike, whole, shares), strict=True)))


def write_blends(path: Path, parts: list[pd.DataFrame]) -> None:
    """A study with no solid representation has none."""
    write_rows(path, pd.concat(parts) if parts else [], BLEND_COLUMNS)
