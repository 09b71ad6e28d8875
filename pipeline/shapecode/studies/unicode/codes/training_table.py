"""What each variant cost, and which epoch was kept."""

from pathlib import Path

from shapecode.report.tables import Table, write_table
from shapecode.storage.records import read_json
from shapecode.support.command import run_as_command
from shapecode.studies.unicode.provenance import Provenance


def run(summaries: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    facts = Provenance.read(provenance)
    rows = [
        [
            facts.titles[summary["variant"]],
            f"{summary['parameters'] / 1e6:.1f}",
            str(summary["training"]["epochs"]),
            str(summary["best_epoch"]),
            "the last" if summary["training"].get("schedule") == "cosine" else "best on validation",
            f"{summary['seconds'] / 60:.1f}",
        ]
        for summary in map(read_json, summaries)
    ]
    table = Table(
        "Training runs",
        "Each row is a model. One with a constant learning rate keeps the epoch that was best on "
        "the validation split, and one whose rate falls to zero keeps its last. "
        + facts.note("train", "validation"),
        ["variant", "parameters, millions", "epochs", "epoch kept", "chosen as", "minutes"],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
