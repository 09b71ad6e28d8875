"""Make or read a deformable set, analyse its meshes, match its pairs, and keep some to draw."""

import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shapecode.datasets.deformable import load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.generated.creatures import SPECIES
from shapecode.datasets.settings import CreatureSettings
from shapecode.geometry.frame import to_frame, upright_rotation
from shapecode.io.writing import write_off
from shapecode.matching.analysis import SIGNATURE_COLUMNS, UnmatchableError, analyse
from shapecode.matching.running import run_matcher
from shapecode.matching.settings import AnalysisSettings, matcher_settings
from shapecode.matching.shape import AnalysedShape
from shapecode.storage.records import read_rows, write_json, write_rows
from shapecode.studies.drc.files import (
    Examples,
    load_analysis,
    results_of,
    save_analysis,
    write_examples,
)
from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import cpu_name
from shapecode.support.progress import Progress
from shapecode.support.types import Json

CELL = 0.028
KEPT_SHAPES = 20


def generate_creatures(folder: Path, seed: int, settings: CreatureSettings) -> None:
    """Write posed creatures with exact ground truth, laid out as the Princeton benchmark is."""
    meshes, corrs = folder / "Meshes", folder / "Corrs"
    meshes.mkdir(parents=True, exist_ok=True)
    corrs.mkdir(exist_ok=True)
    query = []
    for species, build in SPECIES.items():
        for individual in range(settings.individuals):
            group = f"{species}{individual}"
            rng = np.random.default_rng([seed, *group.encode()])
            skeleton = build(rng, CELL)
            vertices, faces, landmarks = skeleton.skin(CELL)
            _write_landmarks(corrs / group, landmarks, [name for name, _ in skeleton.landmarks])
            for pose in range(settings.poses):
                write_off(meshes / f"{group}_{pose}.off", skeleton.pose(vertices, rng), faces)
                query += [
                    "creatures",
                    group,
                    pose,
                    "creatures",
                    group,
                    (pose + 1) % settings.poses,
                ]
    (folder / "pairs.query").write_text("".join(f"{word}\n" for word in query))


def _write_landmarks(stem: Path, vertices: np.ndarray, names: list[str]) -> None:
    np.savetxt(f"{stem}.pid", vertices, "%d")
    Path(f"{stem}.info").write_text("".join(f"{i}: {name}\n" for i, name in enumerate(names)))
    lefts = [(i, name) for i, name in enumerate(names) if "left" in name]
    twins = [f"{i} {names.index(name.replace('left', 'right'))}\n" for i, name in lefts]
    Path(f"{stem}.sym.info").write_text("".join(twins))


def analyse_set(
    folder: Path,
    features: Path,
    pairs: Path,
    about: Path,
    name: str,
    dataset: Json,
    seed: int,
    settings: AnalysisSettings,
) -> None:
    """Disguise each mesh of a deformable set, then find its feature points and signatures."""
    benchmark = load_benchmark(dataset)
    folder.mkdir(parents=True, exist_ok=True)
    progress = Progress(f"analyse {name}", len(benchmark.specimens), "meshes")
    rows, seconds = [], 0.0
    for mesh_name, specimen in benchmark.specimens.items():
        mesh = specimen.load()
        disguised, original = disguise(mesh, mesh_name, seed)
        started = time.process_time()
        try:
            shape = analyse(disguised, settings)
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


def match_pairs(
    folder: Path, pairs: Path, name: str, method: str, maps: Path, module: str, settings: Json
) -> None:
    """Match a set's pairs. Only disguised shapes and predicted labels reach this stage.

    `pairs` has the feature points' labels too, if the method needs them.
    """
    own = matcher_settings(method, settings)
    listed = read_rows(pairs).query("set == @name").to_dict("records")
    progress = Progress(f"match {name} by {method}", len(listed), "pairs")
    arrays: dict[str, Any] = {"method": method}
    opened = lru_cache(KEPT_SHAPES)(
        lambda mesh: AnalysedShape(*load_analysis(folder / f"{mesh}.npz"))
    )

    def side(pair: Json, end: str) -> AnalysedShape:
        words = pair.get(f"{end}_labels")
        return replace(opened(pair[end]), labels=words and np.array(words.split()))

    for index, pair in enumerate(listed):
        source, target = side(pair, "source"), side(pair, "target")
        started = time.process_time()
        found = run_matcher(module, source, target, "auto", own)
        arrays[f"{index} seconds"] = time.process_time() - started
        arrays[f"{index} confidence"] = np.nan if found.confidence is None else found.confidence
        arrays |= {f"{index} {key}": getattr(found, key) for key in ("anchors", "sparse", "dense")}
        progress.advance()
    np.savez_compressed(maps, **arrays)


def keep_examples(
    folder: Path, maps: list[Path], examples: Path, name: str, dataset: Json, seed: int
) -> None:
    """Keep a set's first mesh of each class and its first pair, upright, for the figures."""
    benchmark, rotation = load_benchmark(dataset), upright_rotation(dataset["up"], dataset["front"])
    firsts = {specimen.group: name for name, specimen in reversed(benchmark.specimens.items())}
    gallery = sorted(firsts.values()) if "labels" in dataset["shows"] else []
    pairs = benchmark.pairs[: len(dataset.get("noise_levels", [0]))]
    kept = Examples(name, gallery, meshes={}, pairs=[])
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
