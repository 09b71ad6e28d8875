import pytest
import yaml

from helpers import DEFAULTS
from shapecode.api import ShapecodeError, compare
from shapecode.cli.main import main
from shapecode.report.tables import MISSING, Table, write_table
from shapecode.runner.settings import merged, resolve_settings
from shapecode.storage.run_record import RunRecord, read_runs


def recorded(folder, outcome="finished", redraw=False, **changes):
    name, settings = (
        f"20260101-120000-{len(read_runs(folder))}",
        merged(DEFAULTS, changes | {"results": str(folder)}),
    )
    RunRecord(folder, name, settings, whole_study=True, redraw=redraw).end(outcome)


def results(folder, rows, **changes):
    (folder / "tables").mkdir(parents=True)
    for name, lines in (("scores", rows), ("sizes", [["chair", "points", "3"]])):
        table = Table("", "", ["model", "from", "accuracy"], lines)
        write_table(table, folder / "tables" / name, folder / "card")
    recorded(folder, **changes)
    return folder


@pytest.fixture
def folders(tmp_path):
    first = [["joint", "points", "90.0"], ["joint", "views", "80.0"], ["solo", "views", MISSING]]
    second = [["mine", "views", "70.0 ± 2.0"], ["joint", "views", "82.5 ± 0.5"]]
    changes = {"seeds": [0, 1], "training": {"epochs": 99}}
    return results(tmp_path / "a", first), results(tmp_path / "b", second, **changes)


def test_rows_are_paired_by_name_and_keep_their_spread(folders):
    compared = compare(*folders)
    epochs = DEFAULTS["training"]["epochs"]
    assert compared.settings == {"seeds": [[0], [0, 1]], "training.epochs": [epochs, 99]}
    assert {
        line.row: [one and one[:2] for one in line.values] for line in compared.tables["scores"]
    } == {
        "joint, points": [(90, None), None],
        "joint, views": [(80, None), (82.5, 0.5)],
        "mine, views": [None, (70, 2)],
    }
    assert not compared.notes


def test_the_command_prints_what_differs(folders, capsys):
    assert main(["compare", *map(str, folders)]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"seeds [0] [0, 1]", "joint, views accuracy 80.0 82.5 ± 0.5 +2.5"} <= set(lines)
    assert lines[-1].endswith("--table prints one: sizes.")


def test_tables_that_may_be_of_other_settings_are_said_to_be(folders):
    recorded(folders[0], redraw=True, seed=5)
    assert "seed" not in compare(*folders).settings and not compare(*folders).notes
    recorded(folders[0], "failed", seed=5)
    (folders[1] / "runs/20260101-120000-0.json").unlink()
    stale, unknown = compare(*folders).notes
    assert "earlier settings" in stale and "no record of its settings" in unknown


def test_what_is_not_a_results_folder_is_named(folders, tmp_path):
    with pytest.raises(ShapecodeError, match="absent: holds no results"):
        compare(folders[0], tmp_path / "absent")
    (folders[0] / "tables/scores.csv").write_text("model;accuracy\njoint;90\n")
    with pytest.raises(ShapecodeError, match=r"scores\.csv: is not a table"):
        compare(*folders)


def test_saved_settings_follow_the_runs_but_never_replace_a_users_file(tmp_path):
    path = tmp_path / "settings.yaml"
    for seed in (1, 2):
        recorded(tmp_path, seed=seed)
        assert resolve_settings(yaml.safe_load(path.read_bytes())).seed == seed
    path.write_text(edited := path.read_text() + "# mine\n")
    recorded(tmp_path, seed=3)
    assert path.read_text() == edited and read_runs(tmp_path)[-1]["settings"]["seed"] == 3
