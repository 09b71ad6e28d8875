"""DRC and RAVAC with one thing changed at a time: labels, the number of anchors, and detection."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.datasets.deformable import Benchmark, Pair, load_benchmark
from shapecode.datasets.deformable.disguise import disguise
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
from shapecode.studies.drc.score import GeodesicError, errors_with_flips
from shapecode.support.progress import Progress
from shapecode.support.settings import Section
from shapecode.support.types import Array, Json

OURS, PAPERS = "ours", "the paper's"  # rules for when to stop detecting
Sections = tuple[DrcSettings, DrcSettings, RavacSettings]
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
    """DRC and RAVAC with one thing changed at a time: labels, the number of anchors, and detection.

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
            pd.concat(one.examples(rule) for one in meshes.values()),
            svm.folds,
            max(svm.grid_step, LEAST_GRID_STEP),
        )
        for rule in (OURS, PAPERS)
    }
    pairs = [(folder, pair) for folder, benchmark in benchmarks.items() for pair in benchmark.pairs]
    progress, rows = Progress("dissect", len(pairs), "pairs"), list[Json]()
    for folder, pair in pairs:
        ends = meshes[folder, pair.source], meshes[folder, pair.target]
        rows += [
            {"set": folder.name} | row
            for row in _scores(pair, *ends, svms, (drc, drc_unlabelled, ravac))
        ]
        progress.advance()
    write_rows(scores, rows)


class _Mesh:
    def __init__(self, benchmark: Benchmark, name: str, folder: Path, seed: int) -> None:
        self.specimen = specimen = benchmark.specimens[name]
        self.path, mesh = folder / f"{name}.npz", specimen.load()
        self.original = disguise(mesh, name, seed)[1]
        if not (specimen.parts and specimen.landmarks):
            raise ValueError(f"{name} has no landmarks")
        self.landmarks, self.parts = specimen.landmarks, specimen.parts(mesh)[self.original]

    def shape(self, rule: str) -> tuple[AnalysedShape, Analysis]:
        mesh, analysis = load_analysis(self.path)
        analysis = with_papers_features(analysis) if rule == PAPERS else analysis
        return AnalysedShape(mesh, analysis), analysis

    def examples(self, rule: str) -> pd.DataFrame:
        analysis = self.shape(rule)[1]
        return pd.DataFrame(analysis.signatures, columns=SIGNATURE_COLUMNS).assign(
            part=self.parts[analysis.features_in_file],
            origin=self.specimen.origin,
            group=self.specimen.group,
        )


def _scores(
    pair: Pair, source: _Mesh, target: _Mesh, svms: dict[str, FoldedSvms], settings: Sections
) -> Iterator[Json]:
    measure, marks = GeodesicError(target.specimen.load()), source.landmarks
    landmarks = np.argsort(source.original)[marks.vertices]
    for rule, folded in svms.items():
        svm = folded.blind_to(source.specimen.origin, target.specimen.origin)
        plain = [one.shape(rule) for one in (source, target)]
        labelled = [replace(shape, labels=svm.predict(one.signatures)) for shape, one in plain]
        for method, anchors, find, own, has_labels in _methods(rule, settings):
            ours, theirs = labelled if has_labels else (shape for shape, _ in plain)
            found = match_by_anchors(find, ours, theirs, own)
            landed = target.original[found.dense[landmarks]][None]
            yield {"source": pair.source, "target": pair.target, "method": method} | {
                "anchors": anchors,
                "rule": rule,
                "features": len(ours.outline.features.vertices),
                "right_anchors": _right_part(source, target, found.anchors),
                "right_sparse": _right_part(source, target, found.sparse),
                "flips": errors_with_flips(measure, landed, marks.vertices, marks.mirrored).mean(),
            }


def _methods(rule: str, settings: Sections) -> Iterator[tuple[str, str, Finder, Section, bool]]:
    """Each one's name, anchors, finder and settings, and whether it has labels."""
    drc, unlabelled, ravac = settings
    for method, own in (("DRC", drc), ("DRC without labels", unlabelled)):
        for anchors, find in (("three", triplets.find_anchors), ("all", triplets.find_all_anchors)):
            yield method, anchors, find, own, own is drc
    if rule == OURS:  # its beam search is far too slow for twenty extremities
        yield "RAVAC-style", "three", _first_three, ravac, False
        yield "RAVAC-style", "all", voting.find_anchors, ravac, False


def _first_three(source: Side, target: Side, settings: RavacSettings) -> Array:
    return voting.find_anchors(source, target, settings)[:3]


def _right_part(source: _Mesh, target: _Mesh, matches: Array) -> float:
    return float((source.parts[matches[:, 0]] == target.parts[matches[:, 1]]).mean())
