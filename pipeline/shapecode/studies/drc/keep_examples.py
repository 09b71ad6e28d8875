"""Keep a set's first mesh of each class and its first pair, upright, for the figures."""

from pathlib import Path

import numpy as np

from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.geometry.frame import to_frame, upright_rotation
from shapecode.studies.drc.analyses import load_analysis
from shapecode.studies.drc.examples import Examples, write_examples
from shapecode.studies.drc.maps import results_of
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(folder: Path, maps: list[Path], examples: Path, settings: Settings) -> None:
    dataset, seed = settings["dataset"], settings["seed"]
    benchmark, rotation = load_benchmark(dataset), upright_rotation(dataset["up"], dataset["front"])
    firsts = {specimen.group: name for name, specimen in reversed(benchmark.specimens.items())}
    gallery = sorted(firsts.values()) if "labels" in dataset["shows"] else []
    pairs = benchmark.pairs[: len(dataset.get("noise_levels", [0]))]
    kept = Examples(settings["name"], gallery, meshes={}, pairs=[])
    orders = {}
    for name in {*gallery, *(name for pair in pairs for name in (pair.source, pair.target))}:
        mesh, shape = benchmark.specimens[name].load(), load_analysis(folder / f"{name}.npz")[1]
        original = orders[name] = disguise(mesh, name, seed)[1]
        kept.meshes[name] = {
            "vertices": to_frame(mesh, rotation).vertices.astype(np.float32),
            "faces": mesh.faces.astype(np.int32),
            "features": original[shape.features_in_file],
            "heat": shape.heat[shape.surface.from_file[np.argsort(original)]],
        }
    for index, pair in enumerate(pairs):
        results = results_of(index, maps, orders[pair.source], orders[pair.target])
        for method, result in results.items():
            ends = {"source": pair.source, "target": pair.target, "noise": pair.noise}
            kept.pairs.append(ends | {"method": method} | result._asdict())
    write_examples(examples, kept)


if __name__ == "__main__":
    run_as_command(run)
