"""ShapeNetCore v2 under SHREC'17's split."""

import csv
from pathlib import Path

from shapecode.datasets import Entry
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json

SPLITS = {"train": "train", "val": "validation", "test": "test"}


def list_shapes(data: Path, dataset: Json) -> list[Entry]:
    """The split names some models that v2 lacks. Captions give the count that is present."""
    names = bundled_yaml("config/shapenet_classes.yaml")
    table = data / dataset["split_file"]
    entries = []
    with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, restval="")
        for row in rows:
            try:
                synset, model, split = row["synsetId"], row["modelId"], SPLITS[row["split"]]
                folder = data / dataset["folder"] / synset / model
                subclass = names[synset] if row["subSynsetId"] == synset else row["subSynsetId"]
                mesh = folder / "models/model_normalized.obj"
                entry = Entry(row["id"], mesh, names[synset], split, subclass)
            except KeyError as error:
                cause = f"line {rows.line_num}: unknown or missing {error}; use SHREC'17's own file"
                raise BadFileError(table, cause) from None
            if entry.id not in dataset["withdrawn"] and folder.is_dir():
                entries.append(entry)
    if not entries:
        raise BadFileError(data / dataset["folder"], f"holds none of the models in {table}")
    return entries
