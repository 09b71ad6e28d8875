import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.metrics import jaccard_score

from helpers import generated_mesh
from shapecode.datasets.annotated.shape import sampled
from shapecode.geometry.icp import nonrigid_icp
from shapecode.metrics.classification import mean_iou
from shapecode.metrics.keypoints import transfer_errors
from shapecode.representations.voxels import raster as voxels
from shapecode.storage.codes import ALL, MIX, Codes
from shapecode.studies.settings import CorrespondenceSettings, SegmentationSettings
from shapecode.studies.unicode.keypoints.descriptor import fit_descriptor, semi_hard_triplet_loss
from shapecode.studies.unicode.segmentation.part_decoders import fit_segmenter


def test_mean_iou_agrees_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 50))
    expected = jaccard_score(truth, predicted, labels=range(5), average="macro", zero_division=1)
    assert mean_iou(truth, predicted, 5) == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["cloud", "grid"])
def test_part_decoders_follow_the_code_and_leave_out_absent_parts(kind):
    # A rod in two parts. The code says where they meet, and whether its tip is a third part.
    rng = np.random.default_rng(0)
    codes = np.column_stack([rng.uniform(-0.3, 0.1, 48), 0.2 * (np.arange(48) % 2)]).astype(
        np.float32
    )
    points = (rng.uniform(-0.5, 0.5, (48, 200, 3)) * [0.05, 1, 0.05]).astype(np.float32)
    parts = np.where(
        (points[..., 1] > 0.3) & (codes[:, 1:] > 0), 7, 2 + (points[..., 1] > codes[:, :1])
    )
    settings = SegmentationSettings(
        **{
            "points_per_part": 64,
            "hidden": 16,
            "steps": 150,
            "learning_rate": 0.01,
        }
    )
    segment = fit_segmenter(kind, codes[None, :40], points[:40], parts[:40], settings, 0)
    predicted = np.array([segment(codes[row], points[row]) for row in range(40, 48)])
    assert (predicted == parts[40:]).mean() > 0.93
    assert (predicted == 7).any(axis=1).tolist() == [False, True] * 4


def test_bending_recovers_a_smooth_deformation():
    source, other = sampled(generated_mesh("chair"))[0].reshape(4, 512, 3)[:2]

    def warp(points):
        return points * [1.3, 1, 0.9] + 0.12 * np.sin(4 * points[:, [1, 0, 1]]) * [0, 0.3, 1]

    before, after = (
        np.linalg.norm(at - warp(source), axis=1).mean()
        for at in (source, nonrigid_icp(source, warp(other)))
    )
    assert after < before / 2


def test_semi_hard_loss_equals_a_plain_loop():
    torch.manual_seed(0)
    anchors, positives = torch.nn.functional.normalize(torch.randn(2, 2, 9, 4), dim=3)
    apart, terms = torch.rand(2, 9, 9) > 0.3, []
    for pair, row in np.ndindex(2, 9):
        distances = (anchors[pair, row] - positives[pair]).norm(dim=1).tolist()
        farther = [
            d
            for d, far in zip(distances, apart[pair, row], strict=True)
            if far and d > distances[row] + 1e-7
        ]
        terms.append(max(distances[row] - min(farther, default=np.inf) + 0.2, 0))
    assert semi_hard_triplet_loss(anchors, positives, apart, 0.2).item() == pytest.approx(
        np.mean(terms), abs=1e-5
    )


def test_descriptors_undo_a_shift_that_only_the_code_reveals():
    rng = np.random.default_rng(0)
    base, shifts = rng.uniform(-0.3, 0.3, (100, 3)), rng.uniform(-0.15, 0.15, (42, 3))
    clouds, codes, pairs = (
        base + shifts[:, None],
        shifts.astype(np.float32),
        rng.integers(40, size=(200, 2)),
    )
    settings = CorrespondenceSettings(**{"steps": 500, "hidden": 64, "learning_rate": 0.002})
    describe = fit_descriptor(codes[None], pairs, clouds[pairs][None], settings, 0)
    unseen = clouds[40:]
    learned = np.stack(
        [describe(code, cloud) for code, cloud in zip(codes[40:], unseen, strict=True)]
    )
    ours, plain = (
        transfer_errors(each, each, unseen, unseen)[0].mean() for each in (learned, unseen)
    )
    assert ours < plain / 3


def test_transfer_errors_by_hand():
    points = np.array([[(0, 0, 0), (3, 4, 0)], [(0, 0, 0), (6, 8, 0)]], float)
    keypoints = np.array([[(0, 0, 0), (3, 4, 0)], [(0, 2, 0), (np.nan,) * 3]])
    errors, ends = transfer_errors(np.nan_to_num(keypoints), points, keypoints, points)
    assert errors.tolist() == [0, 2 / 10] and ends.tolist() == [[1, 0], [0, 1]]


def test_voxel_input_is_the_centre_of_the_cell():
    assert voxels.locate(np.array([-0.5, -0.01, 0.3, 0.5]), {"resolution": 4}).tolist() == [
        -0.375,
        -0.125,
        0.375,
        0.375,
    ]


def test_a_mix_gives_each_shape_one_representation():
    rows = np.arange(9)
    codes = Codes(
        rows,
        rows,
        rows,
        {name: np.column_stack([rows, rows * 0 + i]) for i, name in enumerate("abc")},
    )
    (mixed,) = codes.stacked(MIX, seed=0)
    assert mixed[:, 0].tolist() == rows.tolist()
    assert np.bincount(mixed[:, 1]).tolist() == [3, 3, 3]
    assert codes.stacked(ALL, seed=0).shape == (3, 9, 2)


def test_a_job_that_has_trained_can_still_index_points_that_lie_at_zero():
    script = """
import torch
from scipy.spatial import KDTree
from shapecode.training.devices import pick_device
from shapecode.training.heads import fit_head
from shapecode.training.settings import HeadSettings
pick_device("cpu", exclusive=True)
head = torch.nn.Linear(1, 1)
fit_head(head, lambda _: head.weight.sum(), 1, HeadSettings(steps=1, learning_rate=1))
print(round(KDTree([[0.0]] * 30 + [[1.0]] * 3).query([0.9])[0], 1))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0.1\n"
