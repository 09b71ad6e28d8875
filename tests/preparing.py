"""The stages from a data folder to a store and its splits, without the workflow."""

from helpers import TINY
from shapecode.support.bundle import bundled_yaml
from shapecode.studies.unicode.data import catalogue, merge, rasterise

DATASETS = bundled_yaml("config/datasets.yaml")
SPLITTING = {"seed": 0, "needs_test_split": False, "folded": False, **TINY["classes"]}


def prepare(data, folder, shards=1, dataset="generated"):
    """Run the stages from a data folder to a store."""
    folder.mkdir(exist_ok=True)
    catalogue.run(
        folder / "catalogue.csv",
        {"dataset": DATASETS[dataset] | {"data": str(data)}, "keep_clutter": False},
    )
    settings = {"rasters": TINY["rasters"]}
    earlier = [folder / "all.zarr", folder / "keys.csv"]
    parts = [folder / f"{shard}.zarr" for shard in range(shards)]
    outcomes = [part.with_suffix(".csv") for part in parts]
    for shard, files in enumerate(zip(parts, outcomes, strict=True)):
        rasterise.run(folder / "catalogue.csv", shard, shards, earlier, *files, settings)
    merge.run(parts, outcomes, *earlier, folder / "rejected.csv", settings)
    return folder
