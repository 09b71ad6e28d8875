"""Disguise each mesh of a deformable set, then find its feature points and signatures."""

import time
from pathlib import Path

import pandas as pd

from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.matching.analysis import SIGNATURE_COLUMNS, UnmatchableError, analyse
from shapecode.studies.drc.analyses import save_analysis
from shapecode.storage.records import write_json, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import cpu_name
from shapecode.support.progress import Progress
from shapecode.support.types import Settings


def run(folder: Path, features: Path, pairs: Path, about: Path, settings: Settings) -> None:
    dataset, name = settings["dataset"], settings["name"]
    benchmark = load_benchmark(dataset)
    folder.mkdir(parents=True, exist_ok=True)
    progress = Progress(f"analyse {name}", len(benchmark.specimens), "meshes")
    rows, seconds = [], 0.0
    for mesh_name, specimen in benchmark.specimens.items():
        mesh = specimen.load()
        disguised, original = disguise(mesh, mesh_name, settings["seed"])
        started = time.process_time()
        try:
            shape = analyse(disguised, settings["analysis"])
        except UnmatchableError as error:
            raise ShapecodeError(f"{mesh_name} of {dataset['title']}: {error}") from None
        seconds += time.process_time() - started
        save_analysis(folder / f"{mesh_name}.npz", disguised, shape)
        vertices = original[shape.features_in_file]
        facts = {
            "set": name,
            "mesh": mesh_name,
            "group": specimen.group,
            "origin": specimen.origin,
            "trains": dataset.get("trains", False),
            "vertex": vertices,
            "part": specimen.parts(mesh)[vertices] if specimen.parts else "",
        }
        rows.append(
            pd.DataFrame(facts | dict(zip(SIGNATURE_COLUMNS, shape.signatures.T, strict=True)))
        )
        progress.advance()
    write_rows(features, pd.concat(rows))
    listed = [(name, pair.source, pair.target) for pair in benchmark.pairs]
    write_rows(pairs, listed, ["set", "source", "target"])
    summary = {key: dataset[key] for key in ("title", "credit")}
    counts = {"meshes": len(rows), "pairs": len(listed), "seconds_per_mesh": seconds / len(rows)}
    write_json(about, summary | counts | {"name": name, "hardware": cpu_name()})


if __name__ == "__main__":
    run_as_command(run)
