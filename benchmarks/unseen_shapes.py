"""How well a study's models rebuild shapes of classes and poses that they never saw.

python benchmarks/unseen_shapes.py results/open DIR    # DIR holds SHREC'07's meshes
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapecode.geometry.frame import to_frame
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.metrics.likeness import intersection_over_union
from shapecode.representations import rasterise_mesh, representation
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.translation import LINEAR, NEAREST
from shapecode.studies.unicode.translation.baselines import Components, fit_decoder, learning_sets
from shapecode.support.types import Array
from shapecode.training.frozen import FrozenModel

MESHES = "CorrsBenchmark/Data/watertight_shrec07/Meshes"
SEEN = [range(101, 121), range(141, 161)]  # its chairs and tables, which ModelNet10 has too


def main(results: Path, data: Path) -> None:
    store, rng = RasterStore(results / "rasters.zarr"), np.random.default_rng(0)
    paths = [p for p in find_meshes(data / MESHES) if not any(int(p.stem) in r for r in SEEN)]
    turned = (to_frame(read_mesh(path), Rotation.random(rng=rng).as_matrix()) for path in paths)
    each = [rasterise_mesh(mesh, store.rasters) for mesh in turned]
    rasters = {name: np.stack([one[name] for one in each]) for name in store.rasters}

    def show(method: str, source: str, decoded: Array) -> None:
        overlap = intersection_over_union(decoded, rasters["voxels"]).mean()
        print(f"{method}, from {source}: IoU {overlap:.3f} on {len(paths)} shapes", flush=True)

    models = {
        name: FrozenModel(results / "variants" / name / "model.safetensors", "cpu")
        for name in ("joint", "refined")
    }
    known, held = learning_sets(store, read_rows(results / "metrics/split.csv"))
    for source, given in rasters.items():
        for name, model in models.items():
            show(name, source, model.decode("voxels", model.encode(source, given)))
        as_vectors = representation(source).as_vectors
        components = Components(as_vectors(known[source]), models["joint"].model.code_size)
        codes, nearest = components.encode(as_vectors(given))
        held_codes = components.encode(as_vectors(held[source]))[0]
        decode = fit_decoder("voxels", components, known["voxels"], held_codes, held["voxels"])
        show(NEAREST, source, known["voxels"][nearest])
        show(LINEAR, source, decode(codes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
