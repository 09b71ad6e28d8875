"""Measure the heads for parts, and train those that go into the exported model."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree

from shapecode.geometry.alignment import MassLayout
from shapecode.geometry.local_features import LocalFeatures
from shapecode.geometry.neighbours import chamfer_table
from shapecode.metrics.classification import accuracy, mean_iou
from shapecode.representations import having, representation
from shapecode.storage.codes import ALL, MIX, Codes, read_codes
from shapecode.storage.records import write_rows
from shapecode.studies.settings import SegmentationSettings
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.studies.unicode.segmentation.fit_point_code import fit_category
from shapecode.studies.unicode.segmentation.methods import CLOUD, METHOD_COLUMNS
from shapecode.studies.unicode.segmentation.part_decoders import fit_segmenter
from shapecode.support.progress import Progress
from shapecode.support.types import Array
from shapecode.training.devices import pick_device
from shapecode.training.point_code import Category, save_categories
from shapecode.training.settings import PointCodeSettings

COMPARED_POINTS = 256
CACHED_SHAPES = 200
# The head, what it trained on, what it is tested on, and its labels for the test shapes.
Prediction = tuple[str, str, str, list[Array]]


def segment_shapes(
    annotations: Path,
    codes: Path,
    variant: str,
    device: str,
    scores: Path,
    examples: Path,
    seed: int,
    aligned: bool,
    point_code: PointCodeSettings,
    settings: SegmentationSettings,
) -> None:
    """Train and test a variant's part decoders, or point codes and baselines, by category."""
    picked = pick_device(device, exclusive=True)
    shapes, stored = Annotations.load(annotations), read_codes(codes)
    folds = [
        (category, *fold)
        for category in np.unique(shapes.categories)
        for fold in shapes.folds(category, settings.folds, seed)
    ]
    # The cache lets the folds of a small category share their features.
    features = lru_cache(CACHED_SHAPES)(shapes.features)
    progress, rows = Progress(f"segment {variant}", len(folds), "folds"), []
    kept: dict[str, Any] = {}
    for category, train, test in folds:
        part_list = np.unique(shapes.parts[shapes.categories == category])
        truth = np.searchsorted(part_list, shapes.parts[test])
        kept.setdefault(f"cloud/{category}", shapes.points[test[0]])
        kept.setdefault(f"truth/{category}", truth[0])
        if variant == LOCAL:
            predictions = chain(
                _baselines(shapes, train, test),
                _point_codes(shapes, stored, features, train, test, point_code, seed, picked),
            )
        else:
            predictions = chain(
                _decoders(shapes, stored, train, test, settings, seed, aligned, picked)
            )
        for *method, labels in predictions:
            predicted = np.searchsorted(part_list, labels)
            kept.setdefault(f"{variant}/{'/'.join(map(str, method))}/{category}", predicted[0])
            for row, true, ours in zip(test, truth, predicted, strict=True):
                measured = accuracy(true, ours), mean_iou(true, ours, len(part_list))
                rows.append((stored.ids[row], category, variant, *method, *measured))
        progress.advance()
    write_rows(scores, rows, ["id", "label", *METHOD_COLUMNS, "accuracy", "iou"])
    np.savez_compressed(examples, **kept)


def _baselines(shapes: Annotations, train: Array, test: Array) -> Iterator[Prediction]:
    commonest = np.bincount(shapes.parts[train].ravel()).argmax()
    yield "commonest", "", "", [np.full_like(shapes.parts[row], commonest) for row in test]
    sparse = shapes.points[:, :COMPARED_POINTS]
    nearest = train[chamfer_table(sparse[test], sparse[train]).argmin(axis=1)]
    copied = [
        shapes.parts[other, KDTree(shapes.points[other]).query(shapes.points[row])[1]]
        for row, other in zip(test, nearest, strict=True)
    ]
    yield "nearest", "", "", copied


def _point_codes(
    shapes: Annotations,
    stored: Codes,
    features: Callable[[int], LocalFeatures],
    train: Array,
    test: Array,
    point_code: PointCodeSettings,
    seed: int,
    device: torch.device,
) -> Iterator[Prediction]:
    head, parts = fit_category(shapes, stored, features, train, point_code, seed, device)
    labels = [
        [
            parts[head.probabilities(features(row), means[row]).argmax(axis=1)]
            for means in stored.means.values()
        ]
        for row in test
    ]
    for index, name in enumerate(stored.means):
        yield LOCAL, ALL, name, [each[index] for each in labels]


def _decoders(
    shapes: Annotations,
    stored: Codes,
    train: Array,
    test: Array,
    settings: SegmentationSettings,
    seed: int,
    aligned: bool,
    device: torch.device,
) -> Iterator[Prediction]:
    plans = [(CLOUD, source) for source in [*stored.means, MIX]]
    if aligned:
        plans.append((CLOUD, ALL))
    else:
        own = [
            (representation(one).PART_DECODER, one) for one in having("PART_DECODER", stored.means)
        ]
        plans = list(dict.fromkeys(plans + own))
    for kind, source in plans:
        given = stored.stacked(source, seed)[:, train]
        segment = fit_segmenter(
            kind, given, shapes.points[train], shapes.parts[train], settings, seed, device
        )
        for name, means in stored.means.items():
            yield kind, source, name, [segment(means[row], shapes.points[row]) for row in test]


def learn_parts(
    annotations: Path, codes: Path, parts: Path, device: str, seed: int, settings: PointCodeSettings
) -> None:
    """Train the point codes that `shapecode segment` uses, on every shape that has part labels."""
    picked = pick_device(device, exclusive=True)
    shapes, stored, categories = Annotations.load(annotations), read_codes(codes), {}
    for name in np.unique(shapes.categories[shapes.splits != "test"]).tolist():
        rows = np.flatnonzero((shapes.categories == name) & (shapes.splits != "test"))
        head, used = fit_category(
            shapes,
            stored,
            shapes.features,
            rows,
            settings,
            seed,
            picked,
        )
        layout = MassLayout.of(shapes.points[rows[: settings.max_shapes]])
        categories[name] = Category(head, shapes.part_names[used].tolist(), layout)
    save_categories(parts, categories, stored.model)
