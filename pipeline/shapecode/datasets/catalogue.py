"""A row of catalogue.csv as a `Shape`. The catalogue says how its data set is to be read."""

from pathlib import Path

from shapecode.shape import Shape
from shapecode.shape.loading import USUAL_FORMATS, Formats, load

# Its column `clutter`: a published set is used whole, and a clean collection nearly so.
KEPT, REMOVED, DOUBTED = "kept", "removed", "doubted"


def load_entry(path: str | Path, clutter: str, formats: Formats = USUAL_FORMATS) -> Shape:
    """The shape as training sees it."""
    shape = load(path, clutter == KEPT, formats)
    return shape.in_clean_collection() if clutter == DOUBTED else shape
