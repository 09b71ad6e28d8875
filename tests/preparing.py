"""The stages from a data folder to a store and its splits, without the workflow."""

from helpers import TINY
from shapecode.datasets.settings import ClassesSettings
from shapecode.studies.unicode.data import stages
from shapecode.support.bundle import bundled_yaml

DATASETS = bundled_yaml("config/datasets.yaml")
SPLITTING = 0, False, False, ClassesSettings()


def prepare(data, folder, shards=1, dataset="generated"):
    """Run the stages from a data folder to a store."""
    folder.mkdir(exist_ok=True)
    catalogue, rasters = folder / "catalogue.csv", TINY["rasters"]
    stages.list_catalogue(catalogue, DATASETS[dataset] | {"data": str(data)}, False)
    earlier = [folder / "all.zarr", folder / "keys.csv"]
    parts = [folder / f"{shard}.zarr" for shard in range(shards)]
    outcomes = [part.with_suffix(".csv") for part in parts]
    for shard, files in enumerate(zip(parts, outcomes, strict=True)):
        stages.rasterise_shard(catalogue, shard, shards, earlier, *files, rasters)
    stages.merge_rasters(parts, outcomes, *earlier, folder / "rejected.csv", rasters)
    return folder
