"""A trained model, for use on your own shapes. docs/own-shapes.md has examples."""

from shapecode.api.given import ShapeLike
from shapecode.api.model import Hit, Model, Prediction
from shapecode.api.segmenting import Segmentation
from shapecode.support.errors import BadFileError, ShapecodeError

__all__ = [
    "BadFileError",
    "Hit",
    "Model",
    "Prediction",
    "Segmentation",
    "ShapeLike",
    "ShapecodeError",
]
