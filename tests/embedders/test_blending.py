"""The trained code gets weight only where held-out labels show that it earns it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score

from shapecode.datasets.splitting import are_few, rounds, with_folds
from shapecode.embedders import blending
from shapecode.embedders.labelling import Predictions, SupportSet
from shapecode.embedders.untrained import Geometric
from shapecode.metrics.classification import softmax
from shapecode.studies.unicode.classification import fitting as ridge

KINDS = np.arange(200) % 4
TRUTH = np.eye(4)[KINDS]


def opinion(strength, seed):
    return softmax(strength * TRUTH + np.random.default_rng(seed).normal(size=TRUTH.shape))


def records_of(codes):
    records = np.full(len(codes), np.nan, Geometric().record_type)
    records["code"] = codes / np.linalg.norm(codes, axis=1, keepdims=True)
    return records


def clusters(noise, seed):
    return np.eye(64)[KINDS] + noise * np.random.default_rng(seed).normal(size=(200, 64))


@pytest.mark.parametrize(("ours", "trained", "weights"), [(3, 0, [0]), (0, 3, [1]), (2, 2, [0.5])])
def test_a_classifier_is_weighed_by_what_it_knows(ours, trained, weights):
    predictions = Predictions(opinion(ours, 0), np.ones(200), np.zeros(200, bool))
    assert blending.label_weight(predictions, opinion(trained, 1), TRUTH) in weights


def test_an_example_keeps_its_label_whatever_training_says():
    predictions = Predictions(np.array([[1.0, 0], [1, 0]]), np.ones(2), np.array([True, False]))
    probabilities = blending.blend_probabilities(predictions, np.array([[0, 1.0], [0, 1]]), 1)
    assert probabilities.argmax(axis=1).tolist() == [0, 1]


def test_search_trusts_the_better_code_and_a_copy_always_comes_first():
    sharp, vague = clusters(0.15, 0), clusters(2, 1)
    assert blending.search_blend(records_of(sharp), vague, KINDS).search == 0
    blend = blending.search_blend(records_of(vague), sharp, KINDS)
    assert blend.search == 0.75
    assert blend.distances(np.array([0.5, 0]), np.array([0.01, 9])).argmin() == 1


def test_average_precision_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    distances, relevant = rng.random((5, 40)), rng.random((5, 40)) < 0.3
    theirs = list(map(average_precision_score, relevant, -distances))
    assert blending._average_precision(distances, relevant) == pytest.approx(theirs)


def test_unlabelled_shapes_help_but_make_no_stranger_familiar():
    records, labels = records_of(clusters(0.22, 0)), KINDS.astype(str)
    strangers = records_of(np.eye(64)[9] + clusters(0.05, 1) - np.eye(64)[KINDS])
    few = SupportSet(records[:8], labels[:8])
    more = few.with_pseudo_labels(np.concatenate([records[8:120], strangers[:50]]))
    before, after = (one.predict(records[120:]).probabilities.argmax(axis=1) for one in (few, more))
    assert (after == KINDS[120:]).sum() > (before == KINDS[120:]).sum()
    assert (more.predict(strangers).in_distribution == few.predict(strangers).in_distribution).all()


def test_each_label_is_judged_once_and_never_by_its_twin():
    labels = ["a"] * 7 + ["b"] * 8 + [""] * 3
    shapes = pd.DataFrame({"label": labels, "content": list("aabcdefghijklmnopg")})
    turns = rounds(with_folds(shapes, 0))
    assert sum(judged for _, judged in turns).tolist() == [1] * 15 + [0] * 3
    for learned, judged in turns:
        assert not set(shapes.content[learned]) & set(shapes.content[judged])
        assert set(shapes.label[learned]) == {"a", "b"}
    assert are_few(labels, 8) and not are_few(labels, 7) and not are_few(["a", ""], 8)


def test_ridge_agrees_with_scikit_learn():
    codes, learned = clusters(0.3, 0).astype(np.float32), np.arange(200) < 20
    inputs = (codes - codes.mean(axis=0)) / np.sqrt(codes.var(axis=0).sum())
    peer = Ridge(ridge.RIDGE, fit_intercept=False).fit(inputs[learned], TRUTH[learned])
    ours = ridge.fit_ridge(codes[None], TRUTH, learned).probabilities(codes)
    assert ours == pytest.approx(softmax(peer.predict(inputs) / ridge.TEMPERATURE), abs=1e-4)
