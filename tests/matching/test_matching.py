from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from helpers import ball, creature, mesh_of
from shapecode.api import match
from shapecode.api.matching import analysed
from shapecode.datasets.deformable.disguise import disguise
from shapecode.geometry.geodesics import Graph
from shapecode.matching.analysis import SIGNATURE_COLUMNS, analyse
from shapecode.matching.anchored import interpolate
from shapecode.matching.methods import drc, ravac
from shapecode.matching.methods.drc import make_examples
from shapecode.matching.methods.drc.recognition import SHIPPED, FoldedSvms, shipped_svm
from shapecode.matching.settings import AnalysisSettings, DrcSettings, matcher_settings
from shapecode.matching.shape import AnalysedShape, likely_parts
from shapecode.storage.records import read_json
from shapecode.studies.drc.score import (
    GeodesicError,
    cumulative_curve,
    errors_with_flips,
    isometric_distortion,
)


def points_side(points, labels):
    return SimpleNamespace(among_features=cdist(points, points), labels=np.array(list(labels)))


@pytest.mark.parametrize(
    ("number", "tips"),
    [(1001, "foot foot hand hand head"), (1000, "foot foot foot foot head tail")],
)
def test_an_unseen_creatures_tips_are_found_and_named(number, tips):
    signatures, parts = make_examples.example(number)
    assert parts[0] == "body" and len(parts) <= 10
    assert sorted(parts[parts != "body"]) == tips.split()
    assert (shipped_svm().predict(signatures) != parts).sum() <= 1


@pytest.mark.parametrize("method", ["drc", "drc_unlabelled", "ravac"])
def test_a_moved_shuffled_and_rescaled_copy_maps_onto_itself(method):
    mesh, _ = creature()
    copy, original = disguise(mesh, "copy", 0)
    found = match(
        analysed(mesh), analysed(mesh_of(25.4 * copy.vertices, copy.faces)), method, "neither"
    )
    assert (original[found.dense] == np.arange(len(original))).mean() > 0.98
    np.testing.assert_array_equal(original[found.sparse[:, 1]], found.sparse[:, 0])
    assert 60 < len(found.sparse) < 100


@pytest.mark.parametrize("species", ["biped", "quadruped"])
@pytest.mark.parametrize("method", ["drc", "ravac"])
def test_two_poses_match_far_better_than_chance(species, method):
    (source, mirrored), (target, _) = creature(species, 0), creature(species, 1)
    dense = match(analysed(source), analysed(target), method, "neither").dense
    measure = GeodesicError(target)
    at = measure.samples[:200]
    error = min(measure.between(dense[at], truth).mean() for truth in (at, mirrored[at]))
    assert error < measure.between(at, np.roll(at, 50)).mean() / 4


def test_a_cut_is_seen_as_a_part_and_its_scale_is_searched():
    whole, mirrored = creature()
    from_foot = Graph.of_edges(whole.vertices, whole.faces).distances(
        [whole.vertices[:, 1].argmin()]
    )
    kept, corners = np.unique(
        whole.faces[(from_foot[0, whole.faces] > 0.75).all(axis=1)], return_inverse=True
    )
    part = mesh_of(whole.vertices[kept], corners.reshape(-1, 3))
    ours, theirs, measure = analysed(part), analysed(whole), GeodesicError(whole)
    assert likely_parts(ours.outline, theirs.outline)[0] == "source"
    assert likely_parts(theirs.outline, ours.outline)[0] == "target"
    assert likely_parts(theirs.outline, theirs.outline)[0] == "neither"
    searched, assumed = (match(ours, theirs, "ravac", part) for part in ("source", "neither"))
    assert searched.distortion < assumed.distortion
    assert (
        min(measure.between(searched.dense, truth).mean() for truth in (kept, mirrored[kept])) < 0.2
    )


@given(st.integers(0, 1000))
def test_drcs_triplet_is_the_cheapest_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    source, target = (points_side(rng.random((n, 3)), rng.choice(list("abc"), n)) for n in (5, 4))

    def cost(ours, theirs):
        sides = [
            (source.among_features[ours[i], ours[j]], target.among_features[theirs[i], theirs[j]])
            for i, j in combinations(range(3), 2)
        ]
        differing = sum(
            source.labels[s] != target.labels[t] for s, t in zip(ours, theirs, strict=True)
        )
        return (sum(abs(a - b) for a, b in sides) + 0.3) / np.sum(sides) * 2.0**differing

    found = drc.find_anchors(source, target, DrcSettings(distortion_floor=0.3, label_penalty=2))
    least = min(cost(s, t) for s in permutations(range(5), 3) for t in permutations(range(4), 3))
    assert cost(*found.T) == pytest.approx(least)


def test_labels_beat_a_wrong_triplet_with_no_distortion():
    triangle = np.array([(0, 0), (1, 0), (0, 0.7)])
    source = points_side(triangle, "abc")
    target = points_side(np.vstack([triangle + 9, 1.05 * triangle]), "cababc")
    for method, expected in (("drc", [3, 4, 5]), ("drc_unlabelled", [0, 1, 2])):
        assert (
            drc.find_anchors(source, target, matcher_settings(method, {}))[:, 1].tolist()
            == expected
        )


@pytest.mark.parametrize("seed", range(3))
def test_ravacs_ranking_equals_trying_every_map(seed):
    ours, theirs = (cdist(p, p) for p in np.random.default_rng(seed).random((2, 5, 3)))
    least = np.full((3, 5, 5), np.inf)
    for size in (3, 4, 5):
        for s in combinations(range(5), size):
            for t in permutations(range(5), size):
                gaps = [
                    abs(ours[s[i], s[j]] - theirs[t[i], t[j]])
                    for i, j in combinations(range(size), 2)
                ]
                least[size - 3, s, t] = np.minimum(least[size - 3, s, t], np.mean(gaps))
    np.testing.assert_allclose(ravac.rank(ours, theirs), least.mean(axis=0))


def test_ravac_keeps_targets_before_the_first_jump():
    costs = np.array([[5.0, 0.1, 0.2, 5.1, 5.2], [1, 2, 3, 4, 5]])
    expected = [[0, 1], [0, 2], *([1, target] for target in range(5))]
    assert ravac.shortlist(costs, jump=2).tolist() == expected


def test_ravac_does_not_mix_a_map_with_its_mirror_image():
    true = [[(0, 0), (1, 1), (4, 4)], [(0, 0), (2, 2), (3, 3)], [(1, 1), (2, 2), (3, 3)]]
    mirror = [[(0, 1), (2, 3), (3, 2)], [(1, 0), (2, 3), (3, 2)]]
    votes = np.array([2, 0.6, 0.5, 1, 1])
    chosen = ravac.combine(np.array(true + mirror), votes, (5, 5), min_confidence=0.05)
    assert sorted(chosen.tolist()) == [[point, point] for point in range(5)]


def test_interpolation_finds_the_least_cost_vertex():
    graphs = [
        Graph.of_edges(mesh.vertices, mesh.faces) for mesh, _ in (creature(), creature(pose=1))
    ]
    ours, theirs = (graph.distances(graphs[0].spread([0], 40)) for graph in graphs)
    exact = [(((theirs.T - row) / (row + 0.3)) ** 2).sum(axis=1).argmin() for row in ours.T]
    assert (interpolate(ours, theirs, graphs[1]) == exact).mean() > 0.95


def test_the_ruler_measures_in_units_of_root_area():
    measure = GeodesicError(ball())
    assert measure.diameter == pytest.approx(np.pi / np.sqrt(4 * np.pi), rel=0.08)
    assert len(set(measure.samples)) == 1024
    assert cumulative_curve(np.array([0, 0.1, 0.2, 0.9]))[[0, 21, 50]].tolist() == [0.25, 0.5, 0.75]


def test_a_flip_is_forgiven_for_a_whole_pair_but_not_point_by_point():
    measure, landmarks, mirrored = (
        GeodesicError(ball(2)),
        np.array([0, 1, 2, 3]),
        np.array([1, 0, 3, 2]),
    )
    maps = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [0, 1, 3, 2]])
    assert (errors_with_flips(measure, maps, landmarks, mirrored) > 0).sum(axis=1).tolist() == [
        0,
        0,
        2,
    ]


def test_distortion_ignores_size_and_is_the_mean_over_pairs():
    mesh, _ = creature()
    small, large = GeodesicError(mesh), GeodesicError(mesh_of(7 * mesh.vertices, mesh.faces))
    assert isometric_distortion(small, large, np.array([[0, 0], [5, 5], [9, 9]])) < 1e-9
    expected = small.among(np.array([0, 5, 9]))[np.triu_indices(3, 1)].mean() / small.diameter
    assert isometric_distortion(small, large, np.array([[0, 0], [5, 0], [9, 0]])) == pytest.approx(
        expected
    )


def test_no_svm_sees_a_mesh_that_it_is_asked_about():
    rng = np.random.default_rng(0)
    examples = pd.DataFrame(rng.random((48, len(SIGNATURE_COLUMNS))), columns=SIGNATURE_COLUMNS)
    origins = np.repeat([f"{group}{number}" for group in "ab" for number in range(6)], 4)
    examples = examples.assign(
        origin=origins, group=[name[0] for name in origins], part=["x", "y"] * 24
    )
    svms = FoldedSvms(examples, folds=4, step=10)

    def seen(search):
        # On random labels, every mesh that an SVM trains on gives it a support vector.
        return set(
            origins[
                cdist(search.best_estimator_.support_vectors_, examples[SIGNATURE_COLUMNS]).argmin(
                    axis=1
                )
            ]
        )

    assert seen(svms.blind_to("elsewhere")) == set(origins)
    for pair in combinations(sorted(set(origins)), 2):
        assert len(seen(svms.blind_to(*pair))) >= 6
        assert not seen(svms.blind_to(*pair)) & set(pair)
    assert {name[0] for name in seen(svms.blind_to_class("a"))} == {"b"}


def test_the_shipped_examples_are_what_todays_code_makes():
    shipped = [row.split() for row in read_json(SHIPPED)["features"]]
    for signature, part in zip(*make_examples.example(1), strict=True):
        candidates = np.array([row[1:] for row in shipped if row[0] == part], float)
        assert np.abs(candidates - signature).max(axis=1).min() < 0.015


def test_checking_triplets_never_gives_a_more_distorted_map():
    source, target = (
        AnalysedShape(mesh, analyse(mesh, AnalysisSettings()))
        for mesh, _ in map(creature, ["biped"] * 2, (0, 1))
    )
    plain, checked = (drc.match(source, target, DrcSettings(checked_triplets=n)) for n in (1, 40))
    assert checked.distortion < plain.distortion
