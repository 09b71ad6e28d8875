"""The baselines of reconstruction, and the measure of blends."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from shapecode.studies.unicode.translation import baselines as linear
from shapecode.studies.unicode.translation.measuring import blend_rows


@pytest.mark.parametrize("ridge", [1e-9, 2e5])
def test_the_baselines_agree_with_scikit_learn_and_with_brute_force(monkeypatch, ridge):
    monkeypatch.setattr(linear, "COLUMNS_AT_ONCE", 16)
    rng = np.random.default_rng(0)
    known, new, targets = (rng.integers(256, size=(n, 50), dtype=np.uint8) for n in (30, 7, 30))
    components = linear.Components(known, 10)
    codes, nearest = components.encode(new)
    assert nearest.tolist() == cdist(new, known).argmin(axis=1).tolist()
    peer = PCA(10, svd_solver="full").fit(known.astype(float))
    expected = Ridge(ridge).fit(peer.transform(known), targets).predict(peer.transform(new))
    np.testing.assert_allclose(components.regress(codes, targets, ridge), expected, atol=0.05)


@pytest.mark.parametrize(
    ("boxes", "whole", "volume"),
    [
        ([np.s_[:4, :4, :4]], True, 1),
        ([np.s_[:4, :4, :4], np.s_[7, 7, 7]], True, 65 / 64),
        ([np.s_[:4, :4, :2], np.s_[:4, :4, 3:5]], False, 1),
        ([np.s_[:2, :2, :2], np.s_[2:4, 2:4, 2:4]], True, 1 / 4),
        ([], False, 0),
    ],
)
def test_a_blend_is_whole_unless_it_is_empty_or_loses_a_real_piece(boxes, whole, volume):
    truth, middles = np.zeros((2, 2, 8, 8, 8), bool)
    truth[:, :4, :4, :4] = True
    for box in boxes:
        middles[:, *box] = True
    rows = blend_rows("mine", "voxels", truth, np.array(["", ""]), lambda *_: middles)
    assert rows.to_numpy().tolist() == [["mine", False, whole, volume]] * 2
