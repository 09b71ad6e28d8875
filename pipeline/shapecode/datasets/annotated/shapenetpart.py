"""ShapeNetPart: clouds whose rows are xyz, a normal and a part number."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shapecode.datasets.annotated.shape import AnnotatedShape, resampled
from shapecode.geometry.frame import upright_rotation
from shapecode.io.clouds.rows import read_point_rows
from shapecode.storage.records import read_json
from shapecode.support.types import Json

# Heads train for a fixed number of steps, so validation shapes train too, as is usual on this set.
SPLITS = {"train": "train", "val": "train", "test": "test"}


def load(data: Path, dataset: Json) -> Iterator[AnnotatedShape]:
    root, rotation = data / dataset["folder"], upright_rotation(dataset["up"], dataset["front"])
    words = (root / "synsetoffset2category.txt").read_text(encoding="utf-8-sig").lower().split()
    categories = dict(zip(words[1::2], words[::2], strict=True))
    for listed, split in SPLITS.items():
        for entry in sorted(read_json(root / f"train_test_split/shuffled_{listed}_file_list.json")):
            synset, model = entry.split("/")[-2:]
            rows = read_point_rows(root / synset / f"{model}.txt")
            rows = rows[resampled(len(rows))]
            parts = np.char.mod("part %02d", rows[:, -1])
            shape = AnnotatedShape(
                f"{synset}/{model}", categories[synset], split, rows[:, :3], parts, model=model
            )
            yield shape.framed(rotation).with_shapenet_mesh(data / dataset["meshes"], synset)
