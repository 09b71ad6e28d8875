"""DRC's Table 2: isometric distortion, with the true error beside it."""

from pathlib import Path

from shapecode.studies.drc.tables.scores import score_table, scores_in_words
from shapecode.report.tables import Finding, write_table
from shapecode.support.command import run_as_command

PUBLISHED = "DRC's is almost 3 times lower than RAVAC's on Kicker, whose arms fuse with the body."
FUSED = "TOPKIDS"  # which stands in for Kicker


def run(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    table = score_table(
        "Isometric distortion (the DRC paper's Table 2)",
        "Distortion is how much the distances between matched points differ on the two shapes. It "
        "needs no ground truth and cannot see a mirrored map, so the error stands beside it. "
        f"Published: {PUBLISHED}",
        ["distortion", "error"],
        scores,
        abouts,
    )
    findings = [
        Finding(f"On {title}, the distortion × 100 of the matches is {values}.", PUBLISHED)
        for title, values in scores_in_words(table, "distortion").items()
        if title == FUSED
    ]
    write_table(table._replace(findings=findings), stem, card)


if __name__ == "__main__":
    run_as_command(run)
