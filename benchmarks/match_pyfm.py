"""Our matcher beside pyFM's README recipe, on six evenly spaced pairs of SCAPE and of TOSCA.

Both get the same shuffled and moved meshes, in memory, and are timed from there to a full map.
Each result is kept in FOLDER, so a second run does only what is missing. pyFM takes 16 minutes.

pip install pyfmaps==1.3.1
OMP_NUM_THREADS=1 python benchmarks/match_pyfm.py DATA FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh

from shapecode.api import match
from shapecode.datasets.deformable import Benchmark, Pair, load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.geometry.mesh import Mesh
from shapecode.storage.records import read_json, write_json
from shapecode.studies.drc.score import GeodesicError
from shapecode.support.bundle import bundled_yaml
from shapecode.support.types import Array

PAIRS = 6


def pyfm(source: Mesh, target: Mesh) -> Array:
    # Its maps run from its second mesh to its first.
    meshes = (
        TriMesh(mesh.vertices, mesh.faces, area_normalize=True, center=True)
        for mesh in (target, source)
    )
    model = FunctionalMapping(*meshes)
    model.preprocess(descr_type="WKS", subsample_step=2)
    model.fit(K=30, w_descr=1, w_lap=0.1, w_dcomm=1, w_orient=1)
    return model.get_p2p(model.zoomout_refine(nit=16, step=5))


def ours(source: Mesh, target: Mesh) -> Array:
    return match(source, target).dense


MATCHERS = {"pyFM": pyfm, "Drape": ours}


def measure(benchmark: Benchmark, pair: Pair, matcher: str) -> dict[str, float]:
    source, target = (benchmark.specimens[name].load() for name in (pair.source, pair.target))
    first, our_order = disguise(source, pair.source, 0)
    second, their_order = disguise(target, pair.target, 0)
    started = time.process_time()
    mapped = MATCHERS[matcher](first, second)
    seconds = time.process_time() - started
    predicted, samples = their_order[mapped][np.argsort(our_order)], GeodesicError(source).samples
    error = GeodesicError(target).between(predicted[samples], samples).mean()
    return {"error × 100": 100 * error, "CPU seconds": seconds}


def main(data: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in ("scape", "tosca"):
        benchmark = load_benchmark(bundled_yaml("config/deformable.yaml")[name] | {"data": data})
        for pair in benchmark.evenly_chosen_pairs(PAIRS):
            for matcher in MATCHERS:
                kept = folder / f"{matcher}-{pair.source}-{pair.target}.json"
                if not kept.exists():
                    write_json(kept, measure(benchmark, pair, matcher))
                rows.append(
                    {"set": name, "matcher": matcher, "pair": pair.source} | read_json(kept)
                )
                print(rows[-1], flush=True)
    table = pd.DataFrame(rows).drop(columns="pair").groupby(["set", "matcher"])
    print(table.agg(["mean", "median"]).round(2))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
