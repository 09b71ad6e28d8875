"""Whether the middle between two codes decodes to a plausible shape."""

from pathlib import Path

from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.unicode.translation import ONE_PIECE


def run(blends: list[Path], baselines: Path, provenance: Path, stem: Path, card: Path) -> None:
    facts, rows = Provenance.read(provenance), []
    models = [
        (f"{facts.titles[variant]}, {method}", pairs)
        for variant, path in facts.by_variant(blends).items()
        for method, pairs in read_rows(path).groupby("method", sort=False)
    ]
    for title, pairs in [*models, *read_rows(baselines).groupby("method")]:
        shares = pairs.one_piece.mean(), pairs.one_piece[pairs.same_class].mean()
        rows.append([title, *(f"{100 * share:.1f}" for share in (*shares, pairs.volume.median()))])
    table = Table(
        "Blends, %",
        f"Each of {len(pairs):,} random pairs of test shapes is encoded, and the code halfway "
        "between them is decoded to a solid. A straight blend is the paper's. A settled one is "
        "ours: it is moved halfway to the code of its own decoded cloud. "
        f"A solid is in one piece if {ONE_PIECE:.0%} of its cells "
        "are connected. Its volume is a share of the mean of the two true shapes' volumes, so a "
        "blend that fades or swells is far from 100. The linear model is that of the "
        "reconstruction table, and the last row measures one true shape of each pair. "
        + facts.note("test"),
        ["code", "in one piece", "in one piece, ends of one class", "median volume"],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
