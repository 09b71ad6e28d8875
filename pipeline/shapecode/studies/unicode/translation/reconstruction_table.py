"""Quality of every reconstruction and translation."""

from pathlib import Path

from shapecode.report.cells import MISSING
from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.translation import MAX_TRAINING


def run(qualities: list[Path], baselines: Path, provenance: Path, stem: Path, card: Path) -> None:
    facts, rows, simple = Provenance.read(provenance), [], read_rows(baselines)
    names = facts.representations
    models = [
        (facts.titles[one], read_rows(path)) for one, path in facts.by_variant(qualities).items()
    ]
    first = models[0][1]
    columns = [
        (name, one) for name in names for one in first.measure[first.target == name].unique()
    ]
    for title, paths in [*models, *simple.groupby("method", sort=False)]:
        means = paths.groupby(["source", "target", "measure"]).value.mean().map("{:#.4g}".format)
        if (paths.source == paths.target).all():
            cells = [means.get((name, name, measure), MISSING) for name, measure in columns]
            rows.append([f"{title}, from the same representation", *cells])
        else:
            rows += [
                [
                    f"{title}, from {source}",
                    *(means.get((source, *one), MISSING) for one in columns),
                ]
                for source in names
                if source in means
            ]
    used = f"{MAX_TRAINING:,} random" if facts.counts["train"] > MAX_TRAINING else "all"
    table = Table(
        "Reconstruction and translation quality",
        "Each row is a model and the representation that it encodes. Each column decodes that "
        "code, and compares the result with the true shape; an arrow shows which way is better. "
        "Figures are means over shapes. Chamfer adds the mean distances in both directions, not "
        "squared, where a shape's longest side is 1. Thin parts are under 3 cells thick. "
        f"The baselines have no network, and learn from {used} training shapes. One copies the "
        "nearest of them. The other is ridge regression from as many principal components as the "
        "code has numbers, tuned on validation shapes; it cannot give an unordered cloud. "
        + facts.note("test"),
        ["code", *(f"to {name}: {measure}" for name, measure in columns)],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
