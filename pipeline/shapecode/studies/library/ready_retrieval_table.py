"""Retrieval with no training, on benchmarks of many small classes."""

from collections import defaultdict
from pathlib import Path

from shapecode.collection.rows import Rows, nearest_others
from shapecode.embedders.untrained import untrained_embedder
from shapecode.metrics.tiers import nearest_and_first_tier
from shapecode.report.tables import Finding, Table, write_table
from shapecode.support.bundle import bundled_yaml
from shapecode.support.command import run_as_command
from shapecode.support.hardware import cpu_name
from shapecode.support.text import listed


def run(codes: list[Path], stem: Path, card: Path) -> None:
    """Each file is <set>/<code>.h5."""
    sets, rows = bundled_yaml("config/datasets.yaml"), []
    firsts = defaultdict(list)
    for path in codes:
        embedder, row = untrained_embedder(path.stem), sets[path.parent.name]
        count = len((stored := Rows.from_store(path, embedder)).names)
        scores = nearest_and_first_tier(nearest_others(embedder, stored, count)[0], stored.labels)
        sizes = [str(count), str(row["full_size"]["test"])]
        title = f"{row['title']} ({row['credit']})"
        firsts[row["title"]].append(f"{scores[0]:.1%} of queries with the {path.stem} code")
        rows.append([title, *sizes, path.stem, *(f"{100 * score:.1f}" for score in scores)])
    table = Table(
        "Retrieval with no training, %",
        "Each test shape is turned at random and searches the others. Nearest neighbour is how "
        "often the first result is of its class. First tier is the share of its class that is "
        "found among as many results. Higher is better. The geometric code, two histograms, is "
        f"the baseline. Both codes were calibrated on the training split. Scored on {cpu_name()}.",
        ["set", "test shapes", "official test shapes", "code", "nearest neighbour", "first tier"],
        rows,
        [
            Finding(
                f"With no training, the first result of a search in the {title} is of the query's "
                f"class for {listed(shares)}."
            )
            for title, shares in firsts.items()
        ],
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
