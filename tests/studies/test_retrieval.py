import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

from helpers import real_data
from shapecode.metrics.retrieval import (
    by_classifier,
    by_distance,
    score_lists,
    share_found_first,
    share_with_twin_first,
)
from shapecode.representations.voxels.raster import are_twins
from shapecode.storage.codes import Codes, write_codes
from shapecode.storage.rasters import write_store
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.unicode.retrieval import stages as retrieve
from shapecode.studies.unicode.retrieval.stages import _write_lists
from shapecode.training.heads import SHARED, Classifier, save_classifiers


def test_scores_equal_the_official_evaluators():
    test = pd.read_csv(real_data("shrec17/all.csv"), dtype=str).query("split == 'test'")
    classes, ids = test.synsetId.to_numpy(str), test.id.to_numpy(int)
    names, own = np.unique(classes, return_inverse=True)
    predicted = (own + (ids % 5 == 0)) % len(names)
    ascending = ids.argsort()
    lists = (ascending[predicted[ascending] == label] for label in predicted)
    official = [
        [0.86033230, 0.73707244, 0.76414594, 0.66779006, 0.74455378],
        [0.60720719, 0.70366130, 0.59160803, 0.47291174, 0.53360808],
    ]
    scores = score_lists(lists, classes, test.subSynsetId.to_numpy(str))
    np.testing.assert_allclose(scores, official, atol=1e-8)


def test_a_case_worked_by_hand():
    classes, subclasses = np.array(list("aaab")), np.array(["a1", "a", "a2", "b"])
    # The first list has a repeat and an id from outside the split; the other lists are empty.
    scores = score_lists([np.array([3, 2, 2, 99, 1]), *[np.array([])] * 3], classes, subclasses)
    ndcg = (0 + 1 + 2 / np.log2(3)) / (3 + 2 + 1 / np.log2(3))
    first = np.array([2 / 3, 2 / 3, 2 / 3, (1 / 2 + 2 / 3) / 3, ndcg])
    np.testing.assert_allclose(scores, [first / 4, first / 3 / 2])


@given(st.integers(0, 1000))
def test_distance_rankings_agree_with_scikit_learns_average_precision(seed):
    rng = np.random.default_rng(seed)
    classes, (queries, gallery) = rng.choice(list("abc"), 12), rng.random((2, 12, 4))
    lists = (rows for rows, _ in by_distance(queries, gallery))
    rows = zip(classes, cdist(queries, gallery), strict=True)
    expected = np.mean([average_precision_score(classes == label, -row) for label, row in rows])
    assert score_lists(lists, classes, classes).mAP["micro"] == pytest.approx(expected)


def test_the_classifiers_list_is_its_class_by_confidence():
    probabilities = np.array([[0.6, 0.4], [0.2, 0.8], [0.9, 0.1], [0.7, 0.3]])
    assert [rows.tolist() for rows, _ in by_classifier(probabilities)] == [
        [2, 3, 0],
        [1],
        [2, 3, 0],
        [2, 3, 0],
    ]


def test_finding_an_identical_copy_counts_as_finding_the_shape():
    gallery, queries = np.array([[0.0], [0], [5], [9]]), np.array([[1.0], [1], [8], [8]])
    assert share_found_first(by_distance(queries, gallery), gallery) == 0.75


def test_lists_are_written_in_the_contests_format(tmp_path):
    ranking = [(np.array([0, 1]), np.array([0, 0.25])), (np.array([1]), np.array([0.0]))]
    _write_lists(tmp_path / "a.zip", ["000772", "my chair/1.off"], ranking)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.namelist() == ["test_normal/000772", "test_normal/my%20chair%2F1.off"]
        assert archive.read("test_normal/000772") == b"000772 0\nmy%20chair%2F1.off 0.25\n"


def test_a_twin_counts_as_the_same_shape_only_above_the_threshold():
    # Shape 0 fills 100 cells; shapes 1 and 2 overlap it by 96% and by 94%.
    voxels = np.arange(100) < np.array([100, 96, 94])[:, None]
    ranking = [(np.array([first]), None) for first in (1, 1, 0)]
    assert share_with_twin_first(ranking, voxels, are_twins) == pytest.approx(2 / 3)


def test_unlabelled_shapes_count_in_no_measure_by_class(tmp_path):
    labels, ids = np.repeat(["a", "b", ""], [5, 5, 20]), np.arange(30).astype(str)
    means = np.random.default_rng(0).normal(size=(30, 4)).astype(np.float32)
    means[10:] += 9  # as a class, they would be found perfectly
    files = [tmp_path / name for name in ("c.h5", "head", "catalogue", "r.zarr", "lists", "scores")]
    write_codes(files[0], Codes(ids, labels, np.full(30, "test"), {"points": means}))
    save_classifiers(files[1], {SHARED: Classifier([4, 2])}, ["a", "b"], "")
    write_rows(files[2], {"id": ids, "subclass": labels})
    write_store(files[3], [], {"points": {}})
    retrieve.retrieve_shapes(files[0], [files[1]], *files[2:])
    scores = read_rows(files[5]).set_index(["ranking", "average"]).loc["whole", "micro"]
    rows = zip(labels, cdist(means[:10], means[:10]), strict=False)
    expected = np.mean([average_precision_score(labels[:10] == own, -row) for own, row in rows])
    assert (scores.mAP, scores.found_first) == pytest.approx((expected, 1))
