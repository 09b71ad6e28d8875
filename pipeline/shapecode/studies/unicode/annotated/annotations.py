"""The part labels and keypoints of a set, as its stages pass them on, and notes about them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapecode.geometry.local_features import LocalFeatures, local_features
from shapecode.storage.records import read_json
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.text import listed
from shapecode.support.types import Array

MAX_CATEGORIES = 20
MAX_NAMED_CLASSES = 10


@dataclass(frozen=True)
class Annotations:
    categories: Array
    splits: Array  # train, test, or empty for cross-validation
    models: Array  # ShapeNet ids, or empty
    seen: Array  # whether the encoders trained on the shape, which bars it from any test
    points: Array  # (shapes, points, 3)
    parts: Array  # (shapes, points): indices into part_names
    part_names: Array
    keypoints: Array  # (shapes, keypoints, 3); NaN where a shape lacks one
    image_embeddings: (
        Array  # (shapes, M, L): an image model's features at the first M points; L may be 0
    )

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Annotations":
        with np.load(path) as arrays:
            return cls(**arrays)

    def features(self, row: int) -> LocalFeatures:
        return local_features(self.points[row]).with_image_embeddings(
            self.points[row], self.image_embeddings[row]
        )

    def folds(self, category: str, count: int, seed: int) -> list[tuple[Array, Array]]:
        """Rows to train on and rows to test: the set's own split, or else `count` folds."""
        rows = np.flatnonzero(self.categories == category)
        if self.splits[rows[0]]:
            held = [self.splits[rows] == "test"]
        else:
            dealt = np.random.default_rng(seed).permutation(len(rows)) % count
            held = [dealt == fold for fold in range(count)]
        folds = [(rows[~out], rows[out & ~self.seen[rows]]) for out in held]
        return [(train, test) for train, test in folds if len(train) and len(test)]


def read_examples(files: list[Path]) -> dict[Path, dict[str, Array]]:
    """All methods' arrays together, by folder, which is one for each set."""
    sets: dict[Path, dict[str, Array]] = {}
    for file in files:
        with np.load(file) as arrays:
            sets.setdefault(file.parent, {}).update(arrays)
    return sets


def categories_of(arrays: dict[str, Array]) -> list[str]:
    """The first few categories that a file of examples holds clouds of."""
    names = [key.removeprefix("cloud/") for key in arrays if key.startswith("cloud/")]
    return sorted(names)[:MAX_CATEGORIES]


def task_note(abouts: list[Path], provenance: Path) -> str:
    """The caption's sentences on the data of these annotated sets."""
    facts, sentences = Provenance.read(provenance), []
    for about in map(read_json, abouts):
        split = "cross-validated shapes" if about["folded"] else "test shapes"
        overlap = f"after dropping {about['dropped']} that the encoders trained on"
        if about["reused"]:
            overlap = "most of which the encoders trained on, without these labels"
        sentences.append(
            f"Data: {about['title']} ({about['credit']}), {about['tested']} {split}, {overlap}; "
            f"run on {about['hardware']}."
        )
        if about["teacher"] != about["title"]:
            sentences.append(f"Heads train on {about['teacher']}.")
        if about["splatted"]:
            sentences.append(f"{about['splatted']} have no mesh, so their points were splatted.")
    few = 0 < len(facts.classes) <= MAX_NAMED_CLASSES
    seen = ", ".join(facts.classes) if few else f"{len(facts.classes)} classes"
    models = [f"{name} is {facts.titles[name]}" for name, _ in facts.paper_heads]
    models.append(f"the point code builds on {facts.titles[facts.lead]}")
    sentences.append(
        f"Models: {listed(models)}. Their encoders have seen only {facts.title}: {seen}."
    )
    return " ".join(sentences)
