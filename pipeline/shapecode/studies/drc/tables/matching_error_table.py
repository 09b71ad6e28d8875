"""Mean geodesic error on whole shapes, by the Princeton protocol."""

from pathlib import Path

from shapecode.studies.drc.sets import read_sets
from shapecode.studies.drc.tables.scores import score_table, scores_in_words
from shapecode.report.tables import Finding, write_table
from shapecode.storage.records import read_all
from shapecode.support.command import run_as_command
from shapecode.support.text import listed

MAX_FINDINGS = 2
PUBLISHED = {
    "SCAPE": "DRC gains a little over RAVAC. Blended Intrinsic Maps scores 8.7.",
    "TOSCA": "DRC gains much over RAVAC. Blended Intrinsic Maps scores 3.1.",
}


def run(scores: list[Path], abouts: list[Path], stem: Path, card: Path) -> None:
    seconds = [
        f"{row['seconds_per_mesh']:.1f} on {row['title']}" for row in read_sets(abouts).values()
    ]
    caption = (
        "It is measured at 1,024 points a pair, or at all known matches if a set has only some, on "
        "meshes that were shuffled and moved. A map that swaps left and right counts as wrong, "
        "except in the landmark error, which takes the better of the true and the mirrored answer. "
        "A pair's time leaves out the analysis of each mesh, which takes these CPU seconds: "
        f"{listed(seconds)}."
    )
    pairs = read_all(scores).query("method == 'bim'")
    if (pairs.measure == "published").any():
        values = pairs.pivot(index=["set", "source", "target"], columns="measure", values="value")
        gaps = 100 * (values.error - values.published).abs().dropna()
        caption += (
            f" On {len(gaps)} pairs, our scores of Blended Intrinsic Maps differ from its "
            f"published ones by {gaps.mean():.2f} on average and {gaps.max():.2f} at most."
        )
    measures = ["error", "flips", "seconds"]
    table = score_table("Matching error", caption, measures, scores, abouts)
    findings = [
        Finding(
            f"On {title}, the mean geodesic error × 100 of a match is {errors}.",
            PUBLISHED.get(title, ""),
        )
        for title, errors in list(scores_in_words(table, "error").items())[:MAX_FINDINGS]
    ]
    write_table(table._replace(findings=findings), stem, card)


if __name__ == "__main__":
    run_as_command(run)
