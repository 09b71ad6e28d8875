import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from shapecode.metrics.intervals import jackknife, mean_and_margin
from shapecode.metrics.keypoints import errors_by_shape
from shapecode.metrics.retrieval import by_classifier, f1_by_classifier, score_lists
from shapecode.storage.records import read_rows
from shapecode.studies.drc.claims import matching_claims
from shapecode.studies.verdicts import Claim


def test_one_seed_gives_the_paired_t_interval():
    effects = np.random.default_rng(0).normal(1, 2, 30)
    low, high = ttest_1samp(effects, 0).confidence_interval()
    assert mean_and_margin(effects[None]) == pytest.approx(((low + high) / 2, (high - low) / 2))


@pytest.mark.parametrize("between_seeds", [0, 0.3, 2])
def test_the_interval_covers_the_truth_when_seeds_differ_too(between_seeds):
    rng = np.random.default_rng(1)
    draws = rng.normal(size=(600, 1, 80)) + rng.normal(size=(600, 3, 80))
    draws += between_seeds * rng.normal(size=(600, 3, 1))
    covered = np.mean([abs(mean) < margin for mean, margin in map(mean_and_margin, draws)])
    assert 0.91 < covered < 0.995


def test_the_jackknife_of_a_mean_gives_back_its_cases():
    values = np.random.default_rng(0).normal(size=40)
    found = jackknife(lambda kept: values[kept].mean(), 40)
    assert np.sort(found) == pytest.approx(np.sort(values))


def test_pairs_that_share_shapes_get_the_error_of_their_shapes():
    own = np.random.default_rng(0).normal(size=60)
    ends = np.argwhere(~np.eye(60, dtype=bool))
    values = errors_by_shape(own[ends].mean(axis=1), ends, 60)
    assert values.mean() == pytest.approx(own.mean()) and values.std() == pytest.approx(
        own.std(), rel=0.03
    )


def test_the_quick_f1_is_the_contests():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 1700, p=[0.8, 0.15, 0.05])  # one class is past the lists' limit
    probabilities = rng.dirichlet(np.ones(3), 1700) + 0.5 * np.eye(3)[labels]
    lists = (results for results, _ in by_classifier(probabilities))
    quick = f1_by_classifier(labels, probabilities.argmax(axis=1), probabilities.max(axis=1))
    assert quick == pytest.approx(score_lists(lists, labels, labels).F1["micro"])


@pytest.mark.parametrize(
    ("mean", "threshold", "verdict"),
    [(1, 0, "held"), (0.1, 0, "undecided"), (-1, 0, "not held"), (-0.5, -1, "held")],
)
def test_a_verdict_needs_the_whole_interval(mean, threshold, verdict):
    effects = mean + np.tile([-1.0, 1.0], 50)[None]  # so the margin is 0.2
    assert Claim("", "", "", "", effects, threshold=threshold).verdict == verdict


def test_a_lower_error_favours_drc_and_other_data_is_named():
    rows = [
        ("topkids", f"kid{pair}", "kid", 0, method, "distortion", error + pair / 1000)
        for pair in range(5)
        for method, error in {"drc": 0.1, "ravac": 0.13, "drc_unlabelled": 0.08}.items()
    ]
    scores = pd.DataFrame(
        rows, columns=["set", "source", "target", "noise", "method", "measure", "value"]
    )
    ravac, labels = matching_claims(scores, {"topkids": {"title": "TOPKIDS"}})
    assert ravac.row()[2:6] == ["held", "3.00", "3.00", "3.00"] and labels.verdict == "not held"
    assert ravac.data == "TOPKIDS, not Kicker"


def test_a_studys_effects_are_the_differences_in_its_tables(project):
    def table(name, index):
        return pd.read_csv(project.results / f"tables/{name}.csv").set_index(index)

    claims, accuracy = table("claims", "claim"), table("classification", "variant")
    ours = accuracy[[f"ours: {name}" for name in ("voxels", "points", "views")]]
    f1 = table("retrieval", "method")["by classifier: micro"]
    parts = table("segmentation", ["measure", "category"]).loc["accuracy", "all shapes"]
    expected = {
        "Joint classifies voxels better than solo": ours.iloc[0, 0] - ours.iloc[1, 0],
        "The translation loss helps classification": (ours.iloc[0] - ours.iloc[3]).mean(),
        "Joint retrieves views no worse than solo": 100
        * (f1["Shape Unicode, views"] - f1["Solo, views"]),
        "Joint segments points better than solo": parts["joint: points"] - parts["solo: points"],
    }
    assert claims["our effect"][list(expected)].to_dict() == pytest.approx(expected, abs=0.11)
    assert claims["published effect"]["Joint classifies voxels better than solo"] == 1.72
    assert claims.paper.value_counts()["Shape Unicode"] == 16
    assert set(read_rows(project.results / "tables/claims.csv").data) >= {"SCAPE", "ShapeNetPart"}
    assert project.page().index("The papers' claims") < project.page().index(
        "Classification accuracy"
    )
