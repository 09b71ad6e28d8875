"""What the two accuracy tables share: our cells, and how they compare with the paper's."""

import pandas as pd

from shapecode.metrics.accuracy import accuracy
from shapecode.studies.unicode.provenance import Provenance


def measured(predictions: pd.DataFrame, source: str) -> str:
    rows = predictions[(predictions.split == "test") & (predictions.source == source)]
    return f"{100 * accuracy(rows.label, rows.predicted):.2f}"


def comparison_note(facts: Provenance) -> str:
    note = (
        f"Ours: {facts.class_note('train', 'test')} Published: the paper's own figures, "
        "on ShapeNetCore (55 classes, 35,763 training and 10,265 test shapes)."
    )
    if not facts.title.startswith("ShapeNetCore"):
        note += " The data differ, so ours and the published figures cannot be compared directly."
    return note
