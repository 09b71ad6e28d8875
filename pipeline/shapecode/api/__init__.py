"""shapecode from Python. docs/library.md, own-shapes.md and matching.md have examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shapecode.support.errors import BadFileError, ShapecodeError

if TYPE_CHECKING:
    from shapecode.api.library import Encoded, Found, Library
    from shapecode.api.matching import match, register
    from shapecode.api.model import Model, Prediction
    from shapecode.collection import Collection, Copy, Hit, Label
    from shapecode.collection.scans import Placement
    from shapecode.embedders import Embedder
    from shapecode.embedders.segmentation import Segmentation
    from shapecode.embedders.trained import Blended, Trained
    from shapecode.embedders.untrained import Geometric, Pretrained
    from shapecode.matching.registration.collection import Registered
    from shapecode.matching.registration.pair import Registration
    from shapecode.matching.result import Match
    from shapecode.report.comparing import Comparison, compare
    from shapecode.shape import Shape
    from shapecode.shape.loading import ShapeLike, load
    from shapecode.studies.evaluation import (
        evaluate_codes,
        evaluate_map,
        evaluate_maps,
        evaluate_parts,
    )
    from shapecode.support.bundle import SNAKEFILE
    from shapecode.training.dataset import RasterDataset

# Each is loaded on first use, so that matching does not wait for torch.
_HOMES = {
    "api.library": ["Encoded", "Found", "Library"],
    "api.matching": ["match", "register"],
    "api.model": ["Model", "Prediction"],
    "collection": ["Collection", "Copy", "Hit", "Label"],
    "collection.scans": ["Placement"],
    "embedders": ["Embedder"],
    "embedders.segmentation": ["Segmentation"],
    "embedders.trained": ["Blended", "Trained"],
    "embedders.untrained": ["Geometric", "Pretrained"],
    "matching.registration.collection": ["Registered", "Registration"],
    "matching.result": ["Match"],
    "report.comparing": ["Comparison", "compare"],
    "shape": ["Shape"],
    "shape.loading": ["ShapeLike", "load"],
    "studies.evaluation": ["evaluate_codes", "evaluate_map", "evaluate_maps", "evaluate_parts"],
    "support.bundle": ["SNAKEFILE"],
    "training.dataset": ["RasterDataset"],
}
__all__ = [
    "SNAKEFILE",
    "BadFileError",
    "Blended",
    "Collection",
    "Comparison",
    "Copy",
    "Embedder",
    "Encoded",
    "Found",
    "Geometric",
    "Hit",
    "Label",
    "Library",
    "Match",
    "Model",
    "Placement",
    "Prediction",
    "Pretrained",
    "RasterDataset",
    "Registered",
    "Registration",
    "Segmentation",
    "Shape",
    "ShapeLike",
    "ShapecodeError",
    "Trained",
    "compare",
    "evaluate_codes",
    "evaluate_map",
    "evaluate_maps",
    "evaluate_parts",
    "load",
    "match",
    "register",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"shapecode.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
