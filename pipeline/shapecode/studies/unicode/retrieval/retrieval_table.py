"""The paper's Table 4: retrieval, scored as SHREC'17 does."""

from pathlib import Path

from shapecode.report.cells import MISSING
from shapecode.report.tables import Finding, Table, write_table
from shapecode.storage.records import read_all, read_rows
from shapecode.support.command import run_as_command
from shapecode.support.text import listed
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.published import Published, paper_data

RANKINGS, AVERAGES = ("classifier", "distance"), ("micro", "macro")


def run(
    scores: list[Path],
    untrained: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
    facts, paper, rows = Provenance.read(provenance), Published(published), []
    first, found = facts.representations[0], []
    for variant, path in facts.by_variant(scores).items():
        f1 = read_rows(path).query("query == gallery").set_index(["query", "ranking", "average"]).F1
        found.append(f"{f1[first, 'classifier', 'micro']:.3f} with {facts.titles[variant]}")
        for name in facts.representations:
            ours = [f"{f1[name, by, mean]:.3f}" for by in RANKINGS for mean in AVERAGES]
            theirs = paper.cells("retrieval", variant, name, len(AVERAGES))
            rows.append([f"{facts.titles[variant]}, {name}", *ours, *theirs])
    for _, code in read_all(untrained).iterrows():
        ours = [f"{code[f'{by}_{mean}']:.3f}" for by in RANKINGS for mean in AVERAGES]
        rows.append([code.title, *ours, *[MISSING] * len(AVERAGES)])
    rows += [
        [name, *[MISSING] * 4, *(f"{value:.2f}" for value in pair)]
        for name, pair in paper.tables["retrieval_peers"].items()
    ]
    (theirs_f1, _) = paper.cells("retrieval", "joint", first, len(AVERAGES))
    told = "" if theirs_f1 == MISSING else f"{theirs_f1} with Shape Unicode, {paper_data(facts)}"
    table = Table(
        "Retrieval, F1 (the paper's Table 4)",
        "Each test shape searches the test shapes, with the model and representation of its row. "
        "By classifier, it returns the shapes of its predicted class, as in the paper. By "
        "distance, it returns as many of its nearest codes. F1 is 1 at best; micro averages it "
        f"over queries, and macro over classes. {facts.note('test')} Published figures, which "
        "include other methods', are on SHREC'17's ShapeNetCore test split, and compare only on "
        "that data.",
        [
            "method",
            *(
                f"{by}: {mean}"
                for by in ("by classifier", "by distance", "published")
                for mean in AVERAGES
            ),
        ],
        rows,
        [Finding(f"Retrieval by class from {first} has a micro F1 of {listed(found)}.", told)],
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
