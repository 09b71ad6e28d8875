"""What captions say of a study's data, models and hardware."""

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from pathlib import Path

from shapecode.datasets.splitting import FOLD, FOLDS
from shapecode.storage.records import read_json, read_rows, write_json
from shapecode.support.text import listed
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
    trained: dict[str, str]  # by variant, its width and the hardware that trained it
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

    def of(self, *variants: str) -> "Provenance":
        """For a caption of just these variants."""
        return replace(self, trained={name: self.trained[name] for name in variants})

    def model_note(self, variant: str, *splits: str) -> str:
        return f"Model: {self.titles[variant]}. {self.of(variant).note(*splits)}"

    def note(self, *splits: str) -> str:
        sizes = ", ".join(self._size(split) for split in splits)
        classes = f"{len(self.classes)} classes" if len(self.classes) > 1 else "unlabelled"
        alike = defaultdict(list)
        for name in filter(self.trained.get, self.titles):
            alike[self.trained[name]].append(self.titles[name])
        usual, *others = sorted(alike, key=lambda how: -len(alike[how]))
        exceptions = "".join(f"; for {listed(alike[how])}, {how}" for how in others)
        data = f"Data: {self.title} ({self.credit}), {classes}: {sizes}."
        return f"{data} Networks: {usual}{exceptions}."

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
        "trained": {
            run["variant"]: f"width {run['model']['width']}, trained on {listed(run['hardware'])}"
            for run in runs
        },
    } | study
    known = Provenance(**facts)
    # The report's page shows these as they are.
    sizes = [
        ", ".join(f"{sizes[key]:,} {word}" for key, word in SPLIT_WORDS.items() if key in sizes)
        for sizes in (known.counts, known.full_size)
    ]
    hardware = sorted({name for run in runs for name in run["hardware"]})
    notes = {"test_note": known.of(known.lead).note("test"), "sizes": sizes, "hardware": hardware}
    write_json(provenance, facts | notes)
