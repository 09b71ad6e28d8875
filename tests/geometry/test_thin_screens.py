import pytest
import trimesh

from shapecode.shape.loading import load


@pytest.mark.parametrize(("layers", "left_out"), [(1, {"faces of a floor or table": 2}), (2, {})])
def test_one_sheet_is_a_floor_and_a_thin_screen_on_its_stand_is_not(layers, left_out):
    corners = [[-5, -5, 0], [5, -5, 0], [5, 5, 0], [-5, 5, 0]]
    sheet = trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]])
    pieces = [sheet.copy().apply_translation([0, 0, -1e-4 * layer]) for layer in range(layers)]
    pieces.append(trimesh.creation.icosphere(2).apply_translation([0, 0, 1.1]))
    assert load(trimesh.util.concatenate(pieces)).left_out == left_out
