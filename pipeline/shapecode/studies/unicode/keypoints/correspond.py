"""Train one variant's point descriptors, and carry keypoints between all pairs of test shapes."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapecode.geometry.local_features import POSE_FREE, local_features
from shapecode.metrics.keypoints import THRESHOLDS, errors_by_shape, transfer_errors
from shapecode.representations import having, representation
from shapecode.representations.grid_code import local_channels, read_at
from shapecode.representations.shapes import Rasters
from shapecode.storage.codes import ALL, MIX, read_codes
from shapecode.storage.records import write_rows
from shapecode.studies.settings import CorrespondenceSettings
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.studies.unicode.keypoints.descriptor import DescriptorHead, fit_descriptor
from shapecode.studies.unicode.keypoints.register import PEERS, Described, bent_descriptors
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array, Json
from shapecode.training.devices import pick_device


def correspond_keypoints(
    pairs: Path,
    training_shapes: Path,
    training_codes: Path,
    annotations: Path,
    codes: Path,
    variant: str,
    device: str,
    curves: Path,
    by_shape: Path,
    examples: Path,
    seed: int,
    aligned: bool,
    title: str,
    trained_on: Json,
    rasters: Rasters,
    settings: CorrespondenceSettings,
) -> None:
    """Train one variant's point descriptors, and carry keypoints between all pairs of test
    shapes."""
    picked = pick_device(device, exclusive=True)
    shapes, teachers = Annotations.load(annotations), Annotations.load(training_shapes)
    tested, training = read_codes(codes), read_codes(training_codes)
    made = np.load(pairs)

    def located(name: str, points: Array) -> Array:
        knows = name in having("locate", rasters)
        return representation(name).locate(points, rasters[name]) if knows else points

    @cache
    def descriptor_head(category: str, source: str) -> DescriptorHead:
        ends, points = made[f"{category} pairs"], made[f"{category} matches"]
        if variant == LOCAL:
            matches = _matches_with_features(
                teachers.points, training.stacked(ALL, seed), ends, points
            )
        else:
            names = list(training.means) if source == ALL else [source]
            matches = np.stack([located(name, points) for name in names])
        return fit_descriptor(training.stacked(source, seed), ends, matches, settings, seed, picked)

    def descriptors(teacher: str, rows: Array, at: Array) -> Iterator[tuple[str, str, Array]]:
        sources = [*tested.means, MIX] + [ALL] * aligned
        if variant == LOCAL:
            yield "space", "", at
            trained = np.unique(made[f"{teacher} pairs"])[:PEERS]
            peers = list(map(Described.of, teachers.points[trained]))
            places = zip(shapes.points[rows], at, strict=True)
            yield "bent", "", np.stack([bent_descriptors(*one, peers) for one in places])
            each = tested.stacked(ALL, seed)[:, rows].swapaxes(0, 1)
            featured = np.stack(list(map(_with_features, shapes.points[rows], each, at)), axis=1)
            sources = [ALL]
        for source in sources:
            for index, (name, means) in enumerate(tested.means.items()):
                known = featured[index] if variant == LOCAL else located(name, at)
                given = zip(means[rows], known, strict=True)
                yield (
                    source,
                    name,
                    np.stack([descriptor_head(teacher, source)(*one) for one in given]),
                )

    lines, influences = [], []
    kept: dict[str, Any] = {}
    for category, teacher in trained_on.items():
        rows = np.flatnonzero(
            (shapes.categories == category) & (shapes.splits != "train") & ~shapes.seen
        )
        if len(rows) < 2 or f"{teacher} pairs" not in made:
            continue
        points, keypoints = shapes.points[rows], shapes.keypoints[rows]
        present = np.isfinite(keypoints[..., 0])
        if present.sum(axis=0).max(initial=0) < 2:
            continue
        on_both = present[:2].all(axis=0)
        kept |= {f"cloud/{category}": points[:2], f"keypoints/{category}": keypoints[:2, on_both]}
        at = np.concatenate([np.nan_to_num(keypoints), points], axis=1)
        about = {
            "data": title,
            "label": category,
            "teacher": teacher,
            "shapes": len(rows),
        }
        for source, name, described in descriptors(teacher, rows, at):
            of_keypoints, of_points = np.split(described, [keypoints.shape[1]], axis=1)
            errors, ends = transfer_errors(of_keypoints, of_points, keypoints, points)
            method = {
                "variant": variant,
                "trained_on": source,
                "tested_on": name,
                "mean": errors.mean(),
            }
            own = {"id": tested.ids[rows], "error": errors_by_shape(errors, ends, len(rows))}
            influences.append(pd.DataFrame(about | method | own))
            shares = [(errors <= limit).mean() for limit in THRESHOLDS]
            lines.append(pd.DataFrame(about | method | {"error": THRESHOLDS, "share": shares}))
            found = cdist(of_keypoints[0, on_both], of_points[1]).argmin(axis=1)
            kept[f"{variant}/{source}/{name}/{category}"] = points[1, found]
    if not lines:
        raise ShapecodeError(
            f"{annotations}: no category has two test shapes and shapes to train on; "
            "leave the set out of correspondence.sets"
        )
    write_rows(curves, pd.concat(lines))
    write_rows(by_shape, pd.concat(influences).drop(columns=["teacher", "shapes", "mean"]))
    np.savez_compressed(examples, **kept)


def _with_features(cloud: Array, codes: Array, at: Array) -> Array:
    """For each of a shape's `codes`: positions (..., 3), each followed by features.

    Those are the pose-free features of the cloud's nearest point, and the code at that point.
    """
    free = np.tile(local_features(cloud).values[:, :POSE_FREE], (len(codes), 1, 1))
    there = read_at(torch.from_numpy(codes), torch.from_numpy(cloud).expand(len(codes), -1, -1))
    features = np.concatenate([free, there.numpy()], axis=2)
    features -= features.mean(axis=1, keepdims=True)
    features /= features.std(axis=1, keepdims=True).clip(1e-6)
    places = np.broadcast_to(at, (len(codes), *at.shape))
    nearest = KDTree(cloud).query(at)[1]
    return np.concatenate([places, features[:, nearest]], axis=-1, dtype=np.float32)


def _matches_with_features(clouds: Array, codes: Array, ends: Array, points: Array) -> Array:
    size = 3 + POSE_FREE + local_channels(codes.shape[2])
    matches = np.empty((len(codes), *points.shape[:-1], size), np.float32)
    for row in np.unique(ends):
        matches[:, ends == row] = _with_features(clouds[row], codes[:, row], points[ends == row])
    return matches
