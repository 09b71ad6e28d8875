"""Labelled rasters held in memory, a GPU's if it has room, from which batches are cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from shapecode.storage.rasters import RasterStore
from shapecode.training.objective import UNLABELLED, Batch

GPU_SHARE = 0.6  # of a GPU's free memory; the networks need the rest


@dataclass(frozen=True)
class Shapes:
    rasters: dict[str, Tensor]
    labels: Tensor
    teacher_codes: Tensor | None = None  # a teacher's code for each

    @classmethod
    def load(
        cls, store: RasterStore, ids: Iterable[str], labels: Iterable[str], classes: list[str]
    ) -> "Shapes":
        rows, numbers = store.rows_of(ids), {name: i for i, name in enumerate(classes)}
        rasters = {name: torch.from_numpy(store.read(name, rows)) for name in store.rasters}
        return cls(rasters, torch.tensor([numbers.get(name, UNLABELLED) for name in labels]))

    def __len__(self) -> int:
        return len(self.labels)

    def with_unlabelled(self, store: RasterStore) -> "Shapes":
        """With all of a store's shapes too, which have neither a label nor a teacher's code."""
        more = Shapes.load(store, store.ids, [""] * len(store.ids), [])
        rasters = {name: torch.cat([one, more.rasters[name]]) for name, one in self.rasters.items()}
        teacher_codes = (
            None if self.teacher_codes is None else pad(self.teacher_codes, (0, 0, 0, len(more)))
        )
        return Shapes(rasters, torch.cat([self.labels, more.labels]), teacher_codes)

    def resident_on(self, device: torch.device) -> "Shapes":
        size = sum(rasters.nbytes for rasters in self.rasters.values())
        if device.type == "cuda" and size > GPU_SHARE * torch.cuda.mem_get_info(device)[0]:
            return self
        moved = {name: rasters.to(device) for name, rasters in self.rasters.items()}
        teacher_codes = None if self.teacher_codes is None else self.teacher_codes.to(device)
        return Shapes(moved, self.labels.to(device), teacher_codes)

    def batch(self, rows: Tensor, device: torch.device) -> Batch:
        """`rows` lie where the shapes do, so cutting a resident batch copies nothing across."""
        *rasters, labels = (
            table.index_select(0, rows).to(device, non_blocking=True)
            for table in (*self.rasters.values(), self.labels)
        )
        teacher_codes = (
            None
            if self.teacher_codes is None
            else self.teacher_codes[rows].to(device, non_blocking=True)
        )
        return Batch(dict(zip(self.rasters, rasters, strict=True)), labels, teacher_codes)

    def batches(self, size: int, device: torch.device) -> Iterator[Batch]:
        every = torch.arange(len(self), device=self.labels.device)
        return (self.batch(rows, device) for rows in every.split(size))
