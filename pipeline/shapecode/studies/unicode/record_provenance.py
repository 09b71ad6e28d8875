"""Record the data, splits and hardware that every caption names."""

from pathlib import Path

from shapecode.datasets.folds import FOLD
from shapecode.storage.records import read_json, read_rows, write_json
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings
from shapecode.studies.unicode.provenance import SPLIT_WORDS, Provenance


def run(split: Path, summaries: list[Path], provenance: Path, settings: Settings) -> None:
    runs, dataset = [read_json(path) for path in summaries], settings["dataset"]
    shapes = read_rows(split)
    facts = {
        "title": dataset["title"],
        "credit": dataset["credit"],
        "synthetic": dataset.get("synthetic", False),
        "full_size": dataset.get("full_size", {}),
        "counts": shapes.split.value_counts().to_dict(),
        "unlabelled": shapes.split[shapes.label == ""].value_counts().to_dict(),
        "classes": sorted(set(shapes.label) - {""}),
        "cross_validated": int((shapes.label != "").sum()) if FOLD in shapes else 0,
        "width": runs[0]["model"]["width"],
        "hardware": sorted({name for run in runs for name in run["hardware"]}),
    } | {key: value for key, value in settings.items() if key != "dataset"}
    known = Provenance(**facts)
    # The report's page shows these as they are.
    sizes = [
        ", ".join(f"{sizes[key]:,} {word}" for key, word in SPLIT_WORDS.items() if key in sizes)
        for sizes in (known.counts, known.full_size)
    ]
    notes = {"test_note": known.note("test"), "sizes": sizes}
    write_json(provenance, facts | notes)


if __name__ == "__main__":
    run_as_command(run)
