"""DRC and RAVAC with one thing changed at a time: labels, anchors, their check, and detection."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.deformable import Benchmark, Pair, load_benchmark
from shapecode.datasets.deformable.disguise import disguise
from shapecode.geometry.mesh import Mesh
from shapecode.matching.analysis import SIGNATURE_COLUMNS, Analysis, with_papers_features
from shapecode.matching.anchored import Finder, Side, match_by_anchors
from shapecode.matching.methods import drc as triplets
from shapecode.matching.methods import ravac as voting
from shapecode.matching.methods.drc.recognition import FoldedSvms
from shapecode.matching.settings import (
    DrcSettings,
    RavacSettings,
    SvmSettings,
    UnlabelledDrcSettings,
)
from shapecode.matching.shape import AnalysedShape
from shapecode.storage.records import write_rows
from shapecode.studies.drc.files import load_analysis
from shapecode.studies.drc.score import GeodesicError, errors_with_flips, isometric_distortion
from shapecode.support.progress import Progress
from shapecode.support.settings import Section
from shapecode.support.types import Array, Json

OURS, PAPERS = "ours", "the paper's"  # rules for when to stop detecting
Sections = tuple[DrcSettings, DrcSettings, RavacSettings]
CHECKED_TRIPLETS, KEPT_SHAPES = 40, 24
LEAST_GRID_STEP = 5  # the paper's rule gives three times the points, and so a far slower search


def dissect_drc(
    folders: list[Path],
    scores: Path,
    seed: int,
    sets: Json,
    svm: SvmSettings,
    drc: DrcSettings,
    drc_unlabelled: UnlabelledDrcSettings,
    ravac: RavacSettings,
) -> None:
    """DRC and RAVAC with one thing changed at a time.

    `folders` hold the analyses of the `sets`, and are named after them.
    """
    benchmarks = {folder: load_benchmark(sets[folder.name]) for folder in folders}
    meshes = {
        (folder, name): _Mesh(benchmark, name, folder, seed)
        for folder, benchmark in benchmarks.items()
        for name in benchmark.specimens
    }
    svms = {
        rule: FoldedSvms(
            pd.concat(
                one.examples(rule)
                for (folder, _), one in meshes.items()
                if sets[folder.name].get("trains")
            ),
            svm.folds,
            max(svm.grid_step, LEAST_GRID_STEP),
        )
        for rule in (OURS, PAPERS)
    }
    pairs = [(folder, pair) for folder, benchmark in benchmarks.items() for pair in benchmark.pairs]
    progress, rows = Progress("dissect", len(pairs), "pairs"), list[Json]()
    for folder, pair in pairs:
        ends = meshes[folder, pair.source], meshes[folder, pair.target]
        # Other sets only show how the check fares, so the slower rule is left out.
        rules = svms if sets[folder.name].get("trains") else {OURS: svms[OURS]}
        rows += [
            {"set": folder.name} | row
            for row in _scores(pair, *ends, rules, (drc, drc_unlabelled, ravac))
        ]
        progress.advance()
    write_rows(scores, rows)


class _Mesh:
    def __init__(self, benchmark: Benchmark, name: str, folder: Path, seed: int) -> None:
        self.specimen = specimen = benchmark.specimens[name]
        self.path, mesh = folder / f"{name}.npz", specimen.load()
        self.original = disguise(mesh, name, seed)[1]
        self.parts = specimen.parts(mesh)[self.original] if specimen.parts else None

    def examples(self, rule: str) -> pd.DataFrame:
        assert self.parts is not None  # a set that trains the SVM has landmarks
        analysis = _analysis(self, rule)[1]
        return pd.DataFrame(analysis.signatures, columns=SIGNATURE_COLUMNS).assign(
            part=self.parts[analysis.features_in_file],
            origin=self.specimen.origin,
            group=self.specimen.group,
        )


@lru_cache(KEPT_SHAPES)
def _analysis(mesh: _Mesh, rule: str) -> tuple[Mesh, Analysis]:
    if rule == OURS:
        return load_analysis(mesh.path)
    disguised, analysis = _analysis(mesh, OURS)
    return disguised, with_papers_features(analysis)


@lru_cache(KEPT_SHAPES)
def _measure(mesh: _Mesh) -> GeodesicError:
    return GeodesicError((mesh.specimen.clean or mesh.specimen.load)())


def _scores(
    pair: Pair, source: _Mesh, target: _Mesh, svms: dict[str, FoldedSvms], settings: Sections
) -> list[Json]:
    """A row for each method. Its `error` is at the landmarks, or else is the distortion."""
    marks, rows, found = source.specimen.landmarks, [], []
    landmarks = np.argsort(source.original)[marks.vertices if marks else [0]]
    for rule, folded in svms.items():
        svm = folded.blind_to(source.specimen.origin, target.specimen.origin)
        analysed = [_analysis(one, rule) for one in (source, target)]
        plain = [AnalysedShape(*one) for one in analysed]
        labelled = [
            replace(shape, labels=svm.predict(analysis.signatures))
            for shape, (_, analysis) in zip(plain, analysed, strict=True)
        ]
        for method, anchors, find, own, has_labels in _methods(rule, settings):
            ours, theirs = labelled if has_labels else plain
            found.append(one := match_by_anchors(find, ours, theirs, own, landmarks))
            rows.append(
                {"source": pair.source, "target": pair.target, "method": method}
                | {
                    "anchors": anchors,
                    "rule": rule,
                    "features": len(ours.outline.features.vertices),
                }
                | {"right_anchors": _right_part(source, target, one.anchors)}
                | {"right_sparse": _right_part(source, target, one.sparse)}
            )
    if marks:
        landed = target.original[np.stack([one.dense for one in found])]
        errors = errors_with_flips(_measure(target), landed, marks.vertices, marks.mirrored)
        name, values = "flips", list(errors.mean(axis=1))
    else:
        ends = (
            np.c_[source.original[one.sparse[:, 0]], target.original[one.sparse[:, 1]]]
            for one in found
        )
        name, values = (
            "distortion",
            [isometric_distortion(_measure(source), _measure(target), one) for one in ends],
        )
    return [
        row | {"measure": name, "error": value} for row, value in zip(rows, values, strict=True)
    ]


def _methods(rule: str, settings: Sections) -> Iterator[tuple[str, str, Finder, Section, bool]]:
    """Each one's name, anchors, finder and settings, and whether it has labels."""
    drc, unlabelled, ravac = settings
    for method, own in (("DRC", drc), ("DRC without labels", unlabelled)):
        for anchors, find in (("three", triplets.find_anchors), ("all", triplets.find_all_anchors)):
            yield method, anchors, find, own, own is drc
        if rule == OURS:
            checked = own.changed(checked_triplets=CHECKED_TRIPLETS)
            yield method, "three, checked", triplets.find_anchors, checked, own is drc
    if rule == OURS:  # its beam search is far too slow for twenty extremities
        yield "RAVAC-style", "three", _first_three, ravac, False
        yield "RAVAC-style", "all", voting.find_anchors, ravac, False


def _first_three(source: Side, target: Side, settings: RavacSettings) -> Array:
    return voting.find_anchors(source, target, settings)[:3]


def _right_part(source: _Mesh, target: _Mesh, matches: Array) -> float:
    if source.parts is None or target.parts is None:
        return np.nan
    return float((source.parts[matches[:, 0]] == target.parts[matches[:, 1]]).mean())
