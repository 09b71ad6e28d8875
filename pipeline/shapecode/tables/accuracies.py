"""What the two accuracy tables share: our cells, and the paper's figures to set beside them."""

import pandas as pd

from shapecode.metrics.accuracy import accuracy
from shapecode.storage.provenance import Provenance
from shapecode.tables.writing import MISSING

# Muralikrishnan et al., "Shape Unicode", CVPR 2019, Tables 1 and 2.
PUBLISHED = {
    "joint": {"views": 83.38, "points": 84.23, "voxels": 82.48},
    "solo": {"views": 83.53, "points": 84.07, "voxels": 80.76},
    "no_embedding": {"views": 81.61, "points": 81.77, "voxels": 81.11},
    "no_translation": {"views": 81.72, "points": 82.36, "voxels": 79.01},
    "no_classification": {"views": 81.91, "points": 82.28, "voxels": 81.67},
    "ensemble": {"fusion": 81.54, "concatenation": 81.53},
}


def measured(predictions: pd.DataFrame, source: str) -> str:
    rows = predictions[(predictions.split == "test") & (predictions.source == source)]
    return f"{100 * accuracy(rows.label, rows.predicted):.2f}"


def published(variant: str, source: str) -> str:
    return f"{PUBLISHED[variant][source]:.2f}" if source in PUBLISHED.get(variant, {}) else MISSING


def comparison_note(facts: Provenance) -> str:
    note = (
        f"Ours: {facts.note('train', 'test')} Published: the paper's own figures, on ShapeNetCore "
        "(55 classes, 35,763 training and 10,265 test shapes)."
    )
    if not facts.title.startswith("ShapeNetCore"):
        note += " The data differ, so ours and the published figures cannot be compared directly."
    return note
