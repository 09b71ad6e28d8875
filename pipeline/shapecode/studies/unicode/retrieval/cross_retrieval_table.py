"""Retrieval with the query in one representation and the gallery in another."""

from pathlib import Path

from shapecode.report.tables import Table, write_table
from shapecode.representations import having, representation
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import Provenance

MEASURES = {"mAP": "class mAP", "found_first": "same shape first", "twin_first": "or its twin"}


def run(scores: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    facts, rows = Provenance.read(provenance), []
    names = facts.representations
    absent = ["mAP"] * ("mAP" not in read_rows(scores[0]))
    judges = having("are_twins", sorted(names))[:1]
    absent += ["twin_first"] * (not judges)
    twins = "".join(f"Twins have {representation(name).TWINS}. " for name in judges)
    measures = {key: title for key, title in MEASURES.items() if key not in absent}
    for variant, path in facts.by_variant(scores).items():
        whole = read_rows(path).query("ranking == 'whole' and average == 'micro'")
        whole = whole.set_index(["query", "gallery"])
        for query in names:
            cells = [f"{100 * whole[key][query, name]:.1f}" for key in measures for name in names]
            rows.append([facts.titles[variant], query, *cells])
    table = Table(
        "Retrieval across representations, %",
        "Each row is a model and the query's representation, and each heading ends with the "
        "representation that is searched, by distance between codes. The columns give mean average "
        "precision by class, if there are classes, and how often the first result is the query's "
        "own shape. Higher is better. Within one representation a query always finds itself. "
        f"{twins}{facts.note('test')}",
        ["code", "query", *(f"{title}: {name}" for title in measures.values() for name in names)],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
