"""Mean geodesic error of matching a part to a whole."""

from pathlib import Path

from shapecode.studies.drc.tables.scores import score_table
from shapecode.report.tables import write_table
from shapecode.support.command import run_as_command


def run(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    table = score_table(
        "Part-to-whole matching error",
        "Here a part of a shape is matched to a whole one, whose area is the one that counts. No "
        "method is told the part's scale.",
        ["error", "seconds"],
        scores,
        abouts,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
