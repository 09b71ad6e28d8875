import csv

import pandas as pd
import pytest

from helpers import compiled_latex
from shapecode.report import spread
from shapecode.report.tables import MISSING, Finding, Table, table_of, write_table
from shapecode.storage.records import read_json


def written(folder, name, columns, rows, **more):
    write_table(
        Table("Title", "100% #1", columns, rows, **more), folder / name, folder / f"{name}.json"
    )
    return folder / f"{name}.json"


def test_users_text_stays_text_in_every_format(tmp_path):
    rows = [["=1+1", "-0.5"], [r"[a]_b & 5% \input{x} <i>|", "1,000"]]
    written(tmp_path, "t", ["name", "n"], rows)
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["name", "n"], ["'=1+1", "-0.5"], [rows[1][0], "1000"]]
    latex = (tmp_path / "t.tex").read_text()
    assert r"{[}a]\_b \& 5\% \textbackslash{}input\{x\} \ensuremath{<}i" in latex
    assert r"\caption[{Title}]{Title. 100\% \#1}" in latex
    assert r"\begin{tabular}{lr}" in latex
    assert r"\[a\]\_b \& 5% \\input{x} \<i\>\|" in (tmp_path / "t.md").read_text()


def test_latex_has_a_label_and_no_blank_column_and_compiles_whatever_its_text(tmp_path):
    names = ["椅子", "стул", "e\u0301 ß þ «»", "*[x] ~^ $ \\ {", "a\n\nb \x00\u202e", "× √ ↓ − ±"]
    written(tmp_path, "odd_one", ["name", "blank", "n"], [[name, MISSING, "1"] for name in names])
    written(tmp_path, "empty", ["name", "cause"], [])
    assert "blank" not in (tmp_path / "odd_one.tex").read_text(encoding="utf-8")
    assert "blank" in pd.read_csv(tmp_path / "odd_one.csv")
    for packages in ("booktabs", "booktabs,graphicx"):
        labels = compiled_latex(sorted(tmp_path.glob("*.tex")), tmp_path / packages, packages)
        assert labels == ["tab:empty", "tab:odd_one"]


def test_seeds_give_a_mean_and_a_deviation_in_columns_of_their_own(tmp_path):
    cards = [
        written(
            tmp_path,
            f"seed{score}",
            ["class", "ours", "published"],
            [["007", score, "82.48"], ["1,000", "50.00", MISSING], ["8", MISSING, "1e-05"]],
            findings=[
                Finding(
                    f"On ModelNet10, F1 is {score}. Fine.",
                    "82.48",
                    "search",
                    {"ours": float(score), "theirs": 91.5},
                )
            ],
        )
        for score in ("90.00", "91.00", "95.00")
    ]
    spread.join_seeds(cards, tmp_path / "all", tmp_path / "all.json")
    table = pd.read_csv(tmp_path / "all.csv", dtype={"class": str}).set_index("class")
    assert list(table.index) == ["007", "1,000", "8"] and set(table.dtypes) == {table.ours.dtype}
    assert table.ours.tolist() == pytest.approx([92, 50, float("nan")], nan_ok=True)
    assert table["ours (deviation)"].tolist()[:2] == pytest.approx([7**0.5, 0], abs=0.005)
    assert list(table) == ["ours", "ours (deviation)", "published"]
    (finding,) = table_of(read_json(tmp_path / "all.json")).findings
    assert finding[:2] == ("On ModelNet10, F1 is 92.00 ± 2.65. Fine.", "82.48")
    assert finding.winner == "Best score in search: ours."  # by its mean, though it lost twice
    assert finding._replace(scores={"a": -1, "b": -2, "c": -1}).winner.endswith(": a and c.")


def test_a_wide_table_wraps_and_goes_on_with_its_row_names_instead_of_shrinking(tmp_path):
    columns = ["method", *(f"landmark error × 100, mirror images allowed {n}" for n in range(12))]
    rows = [
        [f"A method with quite a long name, number {n}", *["12.34 ± 0.56"] * 12] for n in range(3)
    ]
    written(tmp_path, "wide", columns, rows)
    latex = (tmp_path / "wide.tex").read_text(encoding="utf-8")
    assert compiled_latex([tmp_path / "wide.tex"], tmp_path / "latex") == ["tab:wide"]
    assert latex.count("12.34") == 36 and latex.count("number") == 3 * latex.count("toprule") > 3
    assert "resizebox" not in latex
