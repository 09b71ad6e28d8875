"""Splits that share no shape, and the folds of a cross-validation."""

import sys
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shapecode.support.digest import value_digest
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array

FOLD = "fold"  # a column that split.csv has only if its labels are cross-validated
FOLDS, NO_FOLD = 10, -1


def twin_groups(checksums: list[list[str]]) -> list[str]:
    """A name for each shape, shared by shapes that are equal in any one representation.

    `checksums` has a list for each representation. An encoder sees just one of them, so a match in
    one is enough to give a test shape away. A group takes its least checksum in the first list.
    """
    count = len(checksums[0])
    shapes = np.tile(np.arange(count), len(checksums))
    firsts = [np.unique(row, return_index=True, return_inverse=True)[1:] for row in checksums]
    twins = np.concatenate([first[kind] for first, kind in firsts])
    groups = connected_components(coo_array((np.ones(len(shapes)), (shapes, twins)), (count,) * 2))
    return pd.Series(checksums[0]).groupby(groups[1]).transform("min").tolist()


def separate_splits(shapes: pd.DataFrame, validation_share: float, seed: int) -> pd.DataFrame:
    """`shapes` has the columns label, split and content, which is equal for twins.

    The test split is never changed. Copies of held-out shapes leave the earlier splits, and if
    there is no validation split, one is carved from each class's training shapes.
    """
    shapes = _without_copies(shapes, of="test")
    if not (shapes.split == "validation").any():
        shapes = _carved(shapes, "validation", validation_share, seed, spare=1)
    shapes = _without_copies(shapes, of="validation")
    _check(shapes)
    return shapes


def with_test_split(shapes: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    """For a user's shapes: carve a test split if there is none, and let every class train."""
    if not (shapes.split == "test").any():
        shapes = _carved(shapes, "test", share, seed, spare=2)
    while True:
        held = shapes.content.isin(shapes.content[shapes.split != "train"])
        if not (untrained := set(shapes.label) - set(shapes.label[~held]) - {""}):
            return shapes
        label = min(untrained)
        print(f"note: {label!r} had nothing to train on, so it is not tested", file=sys.stderr)
        moved = shapes.content.isin(shapes.content[shapes.label == label])
        shapes = shapes.assign(split=shapes.split.mask(moved, "train"))


def _carved(shapes: pd.DataFrame, split: str, share: float, seed: int, spare: int) -> pd.DataFrame:
    """Move a share of each class's training shapes, leaving it at least `spare`."""
    carved: set[str] = set()
    training = shapes[shapes.split == "train"]
    # Ordered by a hash, so adding a shape moves few others.
    groups = [
        sorted(set(group.content), key=lambda key: value_digest([seed, key]))
        for _, group in training.groupby("label")
    ]
    # A class must not lose its last shapes because another class holds copies of them.
    needed = {key for contents in groups for key in contents[-spare:]}
    for contents in groups:
        ordered = [key for key in contents if key not in needed]
        least = 1 if len(groups) > 1 else 2
        carved.update(ordered[: max(round(share * len(contents)), least)])
    return shapes.assign(split=shapes.split.mask(shapes.content.isin(carved), split))


def _without_copies(shapes: pd.DataFrame, of: str) -> pd.DataFrame:
    copied = shapes.content.isin(shapes.content[shapes.split == of])
    return shapes[~copied | shapes.split.isin([of, "test"])]


def _check(shapes: pd.DataFrame) -> None:
    for split in ("train", "validation", "test"):
        if (count := (shapes.split == split).sum()) < 2:
            raise ShapecodeError(
                f"the {split} split has {count} usable shapes; it needs at least 2. "
                "Add shapes: a class is tested once it has three that differ."
            )
    if untrained := sorted(set(shapes.label) - set(shapes.label[shapes.split == "train"]) - {""}):
        raise ShapecodeError(f"these classes have no training shapes: {', '.join(untrained)}")


def are_few(labels: Iterable[str], enough: int) -> bool:
    """Whether the median class has fewer than `enough` labels. One class alone is no labelling."""
    sizes = list(Counter(filter(None, labels)).values())
    return len(sizes) > 1 and bool(np.median(sizes) < enough)


def with_folds(shapes: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Deal each class out over the folds. Twins, which have one `content`, stay together."""
    labelled = shapes[shapes.label != ""].drop_duplicates("content")
    order = sorted(
        zip(labelled.label, labelled.content, strict=True),
        key=lambda one: (one[0], value_digest([seed, one[1]])),
    )
    folds = shapes.content.map({content: at % FOLDS for at, (_, content) in enumerate(order)})
    return shapes.assign(**{FOLD: folds.where(shapes.label != "", NO_FOLD).astype(int)})


def rounds(shapes: pd.DataFrame) -> list[tuple[Array, Array]]:
    """Masks of the rows to learn from and to judge: the splits, or else each fold in turn."""
    labelled = (shapes.label != "").to_numpy()
    if FOLD not in shapes:
        train = (shapes.split == "train").to_numpy()
        return [(labelled & train, labelled & ~train)]
    folds = shapes[FOLD].to_numpy(int)
    return [(labelled & (folds != fold), folds == fold) for fold in np.unique(folds[labelled])]
