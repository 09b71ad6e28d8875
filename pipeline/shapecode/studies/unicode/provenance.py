"""What captions say of a study's data, models and hardware."""

from dataclasses import dataclass, fields
from pathlib import Path

from shapecode.datasets.splitting import FOLD, FOLDS
from shapecode.storage.records import read_json, read_rows, write_json
from shapecode.support.types import Json

SPLIT_WORDS = {"train": "training", "validation": "validation", "test": "test"}


@dataclass(frozen=True)
class Provenance:
    title: str
    credit: str
    synthetic: bool
    full_size: dict[str, int]
    counts: dict[str, int]
    unlabelled: dict[str, int]
    classes: list[str]
    cross_validated: int  # how many labels, if they are too few for a test split; else 0
    width: int
    hardware: list[str]
    representations: list[str]
    compared: list[str]  # the variants that tasks run on, in the order of their files
    lead: str  # the variant that model/ holds
    decoded: str  # the variant whose decodings are drawn
    titles: dict[str, str]  # of every variant
    paper_heads: list[tuple[str, bool]]  # the variants that have them, and whether each is aligned

    @classmethod
    def read(cls, path: Path) -> "Provenance":
        facts = read_json(path)
        return cls(**{field.name: facts[field.name] for field in fields(cls)})

    def by_variant(self, files: list[Path]) -> dict[str, Path]:
        return dict(zip(self.compared, files, strict=True))

    def model_note(self, variant: str, *splits: str) -> str:
        return f"Model: {self.titles[variant]}. {self.note(*splits)}"

    def note(self, *splits: str) -> str:
        sizes = ", ".join(self._size(split) for split in splits)
        classes = f"{len(self.classes)} classes" if len(self.classes) > 1 else "unlabelled"
        return (
            f"Data: {self.title} ({self.credit}), {classes}: {sizes}. "
            f"Network width {self.width}, trained on {' and '.join(self.hardware)}."
        )

    def class_note(self, *splits: str) -> str:
        """For measures of classification."""
        if not self.cross_validated:
            return self.note(*splits)
        return (
            f"{self.note('train')} The encoders saw no label, and all {self.cross_validated:,} "
            f"labelled shapes are judged, by {FOLDS}-fold cross-validation."
        )

    def _size(self, split: str) -> str:
        count, full = self.counts[split], self.full_size.get(split)
        of_full = f" (of the official {full:,})" if full and full != count else ""
        size = f"{count:,} {SPLIT_WORDS[split]} shapes{of_full}"
        if len(self.classes) > 1 and split in self.unlabelled and not self.cross_validated:
            size += f" ({self.unlabelled[split]:,} have no label, and count in no measure by class)"
        return size


def record_provenance(
    split: Path, summaries: list[Path], provenance: Path, dataset: Json, study: Json
) -> None:
    """Record the data, splits and hardware that every caption names."""
    runs = [read_json(path) for path in summaries]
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
    } | study
    known = Provenance(**facts)
    # The report's page shows these as they are.
    sizes = [
        ", ".join(f"{sizes[key]:,} {word}" for key, word in SPLIT_WORDS.items() if key in sizes)
        for sizes in (known.counts, known.full_size)
    ]
    notes = {"test_note": known.note("test"), "sizes": sizes}
    write_json(provenance, facts | notes)
