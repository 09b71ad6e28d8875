"""What a user adds in the settings alone: data sets, sweeps, variants and others' results."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trimesh

from helpers import run_workflow
from loopback import TOKEN, serving
from shapecode.datasets.annotated import load_shapes
from shapecode.report.overview import public_settings
from shapecode.runner.settings import resolve_settings
from shapecode.storage.records import read_json, read_rows
from shapecode.studies.external import rows_by_id, score_parts
from shapecode.support.errors import ShapecodeError


def boxes():
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for label, sides in {"flat": (5, 1, 5), "tall": (1, 5, 1), "long": (5, 1, 1)}.items():
            for number in range(7):
                box = trimesh.creation.box(np.add(sides, [0, 0.3 * number, 0.2 * number]))
                name = f"v2/{label}/{'train' if number < 5 else 'test'}/{label}{number}.off"
                files.writestr(name, box.export(file_type="off"))
    return archive.getvalue()


def test_a_declared_set_is_downloaded_swept_and_scored_beside_anothers_codes(tmp_path):
    ids = [f"{label}{number}" for label in ("flat", "tall") for number in (5, 6)]
    np.savez(tmp_path / "theirs.npz", ids=ids, codes=[[0], [0.1], [5], [5.1]])
    with serving({"/b": boxes()}) as server:
        settings = {
            "datasets": {"boxes": {"up": "y"}},
            "downloads": {"enabled": True, "addresses": {"boxes": f"{server.address}/b?k={TOKEN}"}},
            "classes": {"dataset": "boxes", "categories": ["Flat", "tall"]},
            "variants": ["joint"],
            "joint": {"width": [2, 3]},
            "spare": {"epochs": 1},
            "external": {"theirs": {"codes": "theirs.npz"}},
            "results": "out",
        }
        done = run_workflow(tmp_path, settings, "out/tables/sweep.csv", "out/tables/retrieval.csv")
    assert done.returncode == 0 and "does not list them: spare" in done.stdout, done.stdout
    out = tmp_path / "out"
    assert not any(TOKEN.encode() in one.read_bytes() for one in out.rglob("*") if one.is_file())
    assert set(read_rows(out / "metrics/split.csv").label) == {"flat", "tall"}
    assert pd.read_csv(out / "tables/sweep.csv").width.tolist() == [2, 3]
    assert read_json(out / "metrics/training/joint_width_3.json")["model"]["width"] == 3
    assert "width 3, trained" not in (out / "tables/retrieval.md").read_text(encoding="utf-8")
    theirs = pd.read_csv(out / "tables/retrieval.csv").set_index("method").loc["theirs"]
    assert theirs.dropna().to_dict() == {"by distance: mAP": 1}
    assert len(list(out.glob("tensorboard/joint*/events.out.tfevents.*"))) == 2


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("matchng", "error: there is no target matchng. Did you mean matching?"),
        ("results/demo/tables/none.csv", "error: This study has no table none. Its tables are"),
    ],
)
def test_an_unknown_target_gets_a_sentence(tmp_path, target, said):
    done = run_workflow(tmp_path, {}, target)
    assert done.returncode == 1 and said in done.stdout and "Exception" not in done.stdout


def test_a_sweep_trains_every_combination_and_its_settings_can_be_read_back():
    given = {
        "variants": ["joint"],
        "training": {"epochs": [1, "2"]},
        "joint": {"embedding": [1, 9]},
    }
    settings = resolve_settings(given)
    plans = list(map(settings.plan, settings.variants))
    assert [(one.training.epochs, one.loss.embedding) for one in plans] == [
        (1, 1),
        (1, 9),
        (2, 1),
        (2, 9),
    ]
    assert settings.compared == ["joint"]
    assert resolve_settings(settings.plain()).plain() == settings.plain()


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"jiont": {"epochs": 3}}, "jiont: no such setting; did you mean 'joint'"),
        ({"trainig": {"epochs": 3}}, "trainig: no such setting"),
        ({"joint": {"epochs": list(range(1, 200))}}, "199 runs is over 100"),
        ({"datasets": {"scape": {}}}, "datasets.scape: shapecode uses this name"),
        ({"datasets": {"mine": {"floder": "a"}}}, "did you mean 'folder'"),
        ({"external": {"x": {"maps": {"cuts": "a"}}}}, "external.x.maps: 'cuts' is not one of"),
        ({"external": {"x": {"maps": {"scape": "a"}}}}, "matching.sets does not hold scape"),
        ({"external": {"x": {"parts": "a"}}}, "external.x.parts: has no effect"),
        ({"external": {"drc": {"codes": "a.npz"}}}, "another method is called 'drc'"),
        ({"joint": {"start_from": "results/demo/model"}}, "this run replaces"),
    ],
)
def test_a_mistake_in_them_is_named(user, message):
    with pytest.raises(ShapecodeError, match=message):
        resolve_settings(user)


def test_a_report_shows_none_of_their_paths():
    user = {
        "datasets": {"mine": {"folder": "/secret"}},
        "external": {"x": {"codes": "/secret.npz"}},
        "joint": {"start_from": ["/secret/a", "/secret/b"]},
    }
    assert "secret" not in str(public_settings(resolve_settings(user).plain()))


def test_ids_may_have_more_or_fewer_folders_but_must_not_be_ambiguous():
    wanted, file = ["a/test/1.off", "a/test/2.off", "b/test/2.off", "b/test/9.off"], Path("f.npz")
    given = np.array(["data\\b\\test\\2.OFF", "1", "a/test/2"])
    assert rows_by_id(given, wanted, file).tolist() == [1, 2, 0, -1]
    with pytest.raises(ShapecodeError, match=r"2 could be a/test/2\.off or b/test/2\.off"):
        rows_by_id(np.array(["2"]), wanted, file)


def test_a_declared_set_of_parts_is_read_and_its_own_labels_score_full_marks(tmp_path):
    for category in ("Bar", "Rod"):
        (folder := tmp_path / "mine" / category).mkdir(parents=True)
        (box := trimesh.creation.box([1, 1, 4])).export(folder / "1.off")
        names = np.where(box.triangles_center[:, 2] > 0, category, "foot")
        (folder / "1.seg").write_text("\n".join(names))
    settings = resolve_settings({"datasets": {"mine": {"layout": "parts", "up": "z"}}})
    row = settings.sets("annotated")["mine"] | {"data": str(tmp_path)}
    (shape,) = load_shapes(row | {"categories": ["rod"]})
    assert np.ptp(shape.points, axis=0) == pytest.approx([0.25, 1, 0.25], abs=0.01)
    scores = score_parts(tmp_path / "mine", row)
    assert scores.to_numpy().tolist() == [["Bar/1", "bar", 1, 1], ["Rod/1", "rod", 1, 1]]
    with pytest.raises(ShapecodeError, match="no category 'pole', only Bar and Rod"):
        list(load_shapes(row | {"categories": ["pole"]}))
