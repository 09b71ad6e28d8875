import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SCAN_FILES
from shapecode.cli.main import main
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.text import csv_line, spellings

CELLS = st.text("=+-@'\",a1 \t\r\n", max_size=6)


@given(st.lists(CELLS, min_size=1, max_size=5))
def test_text_survives_a_table_and_never_starts_a_formula(tmp_path_factory, cells):
    write_rows(path := tmp_path_factory.mktemp("rows") / "a.csv", {"id": cells, "value": -1.5})
    assert read_rows(path).id.tolist() == cells and set(read_rows(path).value) == {-1.5}
    (line,) = csv.reader(io.StringIO(csv_line(cells), newline=""))
    assert pd.read_csv(path, dtype=str, keep_default_na=False).id.tolist() == line
    for cell in line:
        assert not cell.startswith(("=", "@", "\t", "\r", "+a", "-a", "+=", "-="))


@pytest.mark.parametrize(
    "other", ["chair.", "\uff43\uff48\uff41\uff49\uff52", "Chair;", "cha\u200bir", "CHAIR"]
)
def test_a_slip_in_typing_makes_no_new_class(other):
    assert set(spellings(["chair", other, "c++", "c", "6'", '6"']).values()) == {
        "chair",
        "c++",
        "c",
        "6'",
        '6"',
    }


def test_a_carriage_return_in_a_name_stays_in_its_cell(tmp_path, capfdbinary):
    (path := tmp_path / "a\rb.obj").write_bytes((SCAN_FILES / "clean.obj").read_bytes())
    assert main(["encode", str(path), "--code", "geometric"]) == 0
    printed = io.StringIO(capfdbinary.readouterr().out.decode(), newline="")
    assert [row["path"] for row in csv.DictReader(printed)] == [str(path)]
