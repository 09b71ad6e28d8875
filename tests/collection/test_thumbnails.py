import numpy as np
import pytest

from shapecode.collection.thumbnails import standing
from shapecode.embedders.untrained import Geometric
from shapecode.geometry.frame import upright_rotation


@pytest.mark.parametrize(
    ("guessed", "up", "expected"),
    [
        ("z" * 9 + "xy", None, "z" * 11),
        ("z" * 6 + "y" * 5, None, "z" * 6 + "y" * 5),
        ("zzy", None, "zzy"),
        ("zzy", "x", "xxx"),
    ],
)
def test_only_a_clear_majority_or_the_user_overrules_a_shapes_own_up(guessed, up, expected):
    records = np.zeros(len(guessed), Geometric().record_type)
    records["upright"] = list(map(upright_rotation, guessed))
    np.testing.assert_array_equal(standing(records, up), list(map(upright_rotation, expected)))
