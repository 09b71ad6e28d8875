"""shapecode from Python. docs/library.md, own-shapes.md and matching.md have examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shapecode.support.errors import BadFileError, ShapecodeError

if TYPE_CHECKING:
    from shapecode.api.given import ShapeLike
    from shapecode.api.library import Copy, Encoded, Found, Label, Library
    from shapecode.api.matching import match
    from shapecode.api.model import Hit, Model, Prediction
    from shapecode.api.registering import Registered, register
    from shapecode.api.segmenting import Segmentation
    from shapecode.matching.registration.registering import Registration
    from shapecode.matching.result import Match
    from shapecode.report.comparing import Comparison, compare

__all__ = [
    "BadFileError",
    "Comparison",
    "Copy",
    "Encoded",
    "Found",
    "Hit",
    "Label",
    "Library",
    "Match",
    "Model",
    "Prediction",
    "Registered",
    "Registration",
    "Segmentation",
    "ShapeLike",
    "ShapecodeError",
    "compare",
    "match",
    "register",
]
# Loaded on first use, so that matching does not wait for torch.
_HOMES = {
    "api.given": ["ShapeLike"],
    "api.library": ["Copy", "Encoded", "Found", "Label", "Library"],
    "api.matching": ["Match", "match"],
    "api.model": ["Hit", "Model", "Prediction"],
    "api.registering": ["Registered", "Registration", "register"],
    "api.segmenting": ["Segmentation"],
    "report.comparing": ["Comparison", "compare"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"shapecode.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
