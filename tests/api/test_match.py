"""`shapecode.api.match`, of which the command is a shell."""

import numpy as np
import pytest
import trimesh

from helpers import creature
from shapecode.api import ShapecodeError, match
from shapecode.api.matching import analysed
from shapecode.cli.main import main
from shapecode.datasets.deformable.disguise import disguise
from shapecode.io.writing import write_off
from toys import nearest

QUICK = {"guesses": 100, "starts": 2, "pieced_starts": 0}


@pytest.fixture(scope="module")
def pair():
    mesh, _ = creature()
    return mesh, *disguise(mesh, "copy", 0)


def test_arrays_and_trimesh_objects_give_a_map_with_confidences_and_sparse_matches(pair):
    mesh, copy, original = pair
    peer = trimesh.Trimesh(copy.vertices, copy.faces, process=False)
    found = match((mesh.vertices, mesh.faces), peer, settings=QUICK)
    assert (original[found.dense] == np.arange(len(original))).mean() > 0.9
    assert found.vertex_confidence.shape == found.dense.shape and found.confidence > 0.7
    assert (found.dense[found.sparse[:, 0]] == found.sparse[:, 1]).all()
    assert (found.part, found.warning) == ("neither", None)


def test_a_users_matcher_gives_the_same_from_python_and_from_the_command(
    pair, tmp_path, monkeypatch
):
    monkeypatch.setenv("SHAPECODE_PLUGINS", "")
    paths = [tmp_path / name for name in ("a.off", "b.off", "map.txt")]
    for path, mesh in zip(paths, pair[:2], strict=False):
        write_off(path, mesh.vertices, mesh.faces)
    found = match(*paths[:2], method="toys.nearest")
    assert (
        main(["match", *map(str, paths[:2]), "-o", str(paths[2]), "--method", "toys.nearest"]) == 0
    )
    assert np.loadtxt(paths[2]).tolist() == found.dense.tolist()
    assert len(found.sparse) > 50 and "distorts distances" in found.warning


def test_a_bare_map_is_completed_and_a_wrong_one_refused(pair, monkeypatch):
    monkeypatch.setenv("SHAPECODE_PLUGINS", "")
    ours, theirs = map(analysed, pair[:2])
    monkeypatch.setattr(nearest, "match", lambda *_: pair[2].argsort())
    assert match(ours, theirs, "toys.nearest").distortion == pytest.approx(0, abs=1e-4)
    monkeypatch.setattr(nearest, "match", lambda *_: pair[2] + 1)
    with pytest.raises(ShapecodeError, match=r"toys\.nearest must give a whole number"):
        match(ours, theirs, "toys.nearest")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "drap"}, "not one of drape"),
        ({"part": "both"}, "part is one of"),
        ({"settings": {"strats": 1}}, "no setting 'strats'"),
        ({"landmarks": [[0, -1]]}, "counted from 0"),
        ({"landmarks": [[0, 1], [0, 2]]}, "two targets"),
        ({"landmarks": [[0, 1]], "method": "drc"}, "takes no landmarks"),
    ],
)
def test_bad_options_are_named(pair, options, cause):
    with pytest.raises(ShapecodeError, match=cause):
        match(*pair[:2], **options)
