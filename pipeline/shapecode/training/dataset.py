"""A study's rasters, labels and splits, for a user's own PyTorch training."""

import os
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import Dataset

from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.text import listed

SPLITS = ("train", "validation", "test")


class RasterDataset(Dataset[dict[str, Tensor | int | str]]):
    """One split of the results folder `results`, or all its shapes if `split` is None.

    An item holds each of the `representations` as it is stored, its `id`, its `split`, and its
    `label`: a position in `classes`, or -1 if it has none. The rasters are read and checked once,
    and then held in memory, where a DataLoader's workers share them.
    """

    def __init__(
        self,
        results: str | os.PathLike[str],
        split: str | None = "train",
        representations: str | Iterable[str] | None = None,
    ) -> None:
        if split not in (None, *SPLITS):
            raise ShapecodeError(f"the split is one of {', '.join(SPLITS)}, not {split!r}")
        if not (table := Path(results).expanduser() / "metrics/split.csv").is_file():
            raise BadFileError(table, "no such file; make the workflow's target `rasters` first")
        store, shapes = RasterStore(table.parents[1] / "rasters.zarr"), read_rows(table)
        names = [representations] if isinstance(representations, str) else representations
        names = list(store.rasters if names is None else names)
        if unknown := set(names) - store.rasters.keys():
            raise BadFileError(store.path, f"holds no {min(unknown)}, only {listed(store.rasters)}")
        self.classes: list[str] = sorted(set(shapes.label) - {""})
        shapes = shapes[shapes.split.isin([split] if split else SPLITS)]
        self.ids: list[str] = shapes.id.tolist()
        self.splits: list[str] = shapes.split.tolist()
        position = {name: at for at, name in enumerate(self.classes)}
        self.labels = [position.get(label, -1) for label in shapes.label]
        self.rasters = {name: torch.from_numpy(store.read(name, self.ids)) for name in names}

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> dict[str, Tensor | int | str]:
        # Copies, so that an augmentation in place cannot change the next epoch's shapes.
        rasters = {name: table[index].clone() for name, table in self.rasters.items()}
        return {
            **rasters,
            "label": self.labels[index],
            "id": self.ids[index],
            "split": self.splits[index],
        }
