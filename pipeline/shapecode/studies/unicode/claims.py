"""The claims of the Shape Unicode paper, from each test shape's scores.

Files are named after their run, such as joint-seed1.csv, and listed in the order of the seeds.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from shapecode.metrics.intervals import jackknife
from shapecode.metrics.retrieval import f1_by_classifier
from shapecode.representations import PAPERS, WITH_HEADS
from shapecode.storage.records import read_all
from shapecode.studies.unicode.captions import Published
from shapecode.studies.unicode.classification.results import ENSEMBLES
from shapecode.studies.unicode.keypoints.results import correspondence_methods
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.segmentation.methods import METHOD_COLUMNS, segmentation_methods
from shapecode.studies.verdicts import MARGIN, Claim, data_note
from shapecode.support.text import listed
from shapecode.support.types import Array, Json

PAPER, CLASSES = "Shape Unicode", "ShapeNetCore"
ABLATIONS = {f"no_{loss}": loss for loss in ("embedding", "translation", "classification")}
TIE = 0.5  # the paper takes a smaller gap for a tie
Runs = dict[str, list[pd.DataFrame]]  # by variant, a table for each seed


def by_variant(paths: list[Path]) -> Runs:
    """The files' tables. Those of one run, such as one for each data set, are joined."""
    files, runs = defaultdict(list), defaultdict(list)
    for path in paths:
        files[path.stem].append(path)
    for run, own in files.items():
        runs[run.partition("-")[0]].append(read_all(own))
    return dict(runs)


def classification_claims(runs: Runs, facts: Provenance, paper: Published) -> Iterator[Claim]:
    """Tables 1 and 2."""
    theirs, names = paper.tables["accuracy"], _papers_names(facts)

    def right(variant: str, sources: list[str]) -> Array:
        tests = (rows[(rows.split == "test") & rows.source.isin(sources)] for rows in runs[variant])
        return 100 * np.array(
            [(one.label == one.predicted).groupby(one.id).mean() for one in tests]
        )

    def gain(variant: str, sources: list[str]) -> float:
        joint = fmean(
            theirs["joint"][name] for name in (names if variant == "ensemble" else sources)
        )
        return joint - fmean(theirs[variant][name] for name in sources)

    about: Json = {"measure": "accuracy, %", "data": data_note(facts.title, CLASSES)}
    for name in names if "solo" in runs else []:
        effects = right("joint", [name]) - right("solo", [name])
        yield _against_solo(f"classifies {name}", effects, gain("solo", [name]), **about)
    for variant in filter(runs.get, ABLATIONS if names else []):
        effects = right("joint", names) - right(variant, names)
        text = f"The {ABLATIONS[variant]} loss helps classification"
        yield Claim(PAPER, text, effects=effects, published=gain(variant, names), **about)
    for key, title in ENSEMBLES.items() if "ensembles" in runs and names else []:
        effects = right("joint", names) - right("ensembles", [key])
        text = f"Joint, from one representation, beats {title.lower()}"
        yield Claim(PAPER, text, effects=effects, published=gain("ensemble", [key]), **about)


def retrieval_claims(runs: Runs, facts: Provenance, paper: Published) -> Iterator[Claim]:
    """Table 4. Queries share their lists, so the jackknife gives the cases."""

    def f1(rows: pd.DataFrame) -> Array:
        labels, predicted = np.searchsorted(
            facts.classes, rows[["label", "predicted"]].to_numpy(str).T
        )
        columns = labels, predicted, rows.confidence.to_numpy()
        return 100 * jackknife(
            lambda kept: f1_by_classifier(*(one[kept] for one in columns)), len(rows)
        )

    for name in _papers_names(facts) if "solo" in runs else []:
        joint, solo = (
            np.array(
                [f1(rows[(rows.split == "test") & (rows.source == name)]) for rows in runs[key]]
            )
            for key in ("joint", "solo")
        )
        theirs = [100 * paper.tables["retrieval"][key][name][0] for key in ("joint", "solo")]
        data = data_note(facts.title, CLASSES)
        yield _against_solo(
            f"retrieves {name}", joint - solo, theirs[0] - theirs[1], "micro F1, %", data
        )


def transfer_claims(runs: Runs, facts: Provenance) -> Iterator[Claim]:
    """What the paper says without measuring it."""
    if ways := list(permutations(facts.representations, 2)):
        effects = [
            np.mean([rows[f"{a}>{b}"] - rows[f"{b}>{b}"] for a, b in ways], axis=0)
            for rows in runs["joint"]
        ]
        text = "A classifier is no worse for training on another representation"
        data = data_note(facts.title, CLASSES)
        yield Claim(PAPER, text, "accuracy, %", data, 100 * np.array(effects), threshold=-MARGIN)


def segmentation_claims(
    runs: Runs, facts: Provenance, paper: Published, title: str
) -> Iterator[Claim]:
    """Table 3."""
    methods, theirs = segmentation_methods(facts), paper.tables["segmentation"]
    for name in (one for one in theirs["solo"] if f"solo: {one}" in methods):
        joint, solo = (
            _values(runs[key], METHOD_COLUMNS, methods[f"{key}: {name}"], "accuracy")
            for key in ("joint", "solo")
        )
        published, data = (
            theirs["joint"][name] - theirs["solo"][name],
            data_note(title, "ShapeNetPart"),
        )
        yield _against_solo(f"segments {name}", joint - solo, published, "point accuracy, %", data)


def correspondence_claims(runs: Runs, facts: Provenance) -> Iterator[Claim]:
    """Figure 7, which has curves but no numbers."""
    methods, columns = correspondence_methods(facts), ["variant", "trained_on", "tested_on"]
    data = data_note(listed(runs["joint"][0].data.unique()), "BHCP")
    for name in (one for one in WITH_HEADS if f"solo: {one}" in methods):
        joint, solo = (
            _values(runs[key], columns, methods[f"{key}: {name}"], "error")
            for key in ("joint", "solo")
        )
        yield _against_solo(
            f"matches keypoints on {name}", solo - joint, None, "keypoint error × 100", data
        )


def _papers_names(facts: Provenance) -> list[str]:
    return [name for name in facts.representations if name in PAPERS]


def _values(
    seeds: list[pd.DataFrame], columns: list[str], key: tuple[str, ...], measure: str
) -> Array:
    """One method's scores × 100, as (seeds, shapes)."""
    own = (rows.groupby(columns).get_group(key) for rows in seeds)
    return 100 * np.array([rows.groupby(["label", "id"])[measure].mean() for rows in own])


def _against_solo(
    task: str, effects: Array, published: float | None, measure: str, data: str
) -> Claim:
    if published is not None and published < TIE:
        text = f"Joint {task} no worse than solo"
        return Claim(PAPER, text, measure, data, effects, published, -MARGIN)
    return Claim(PAPER, f"Joint {task} better than solo", measure, data, effects, published)
