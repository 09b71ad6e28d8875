"""model.safetensors: a trained model, and the settings that rebuild it."""

from pathlib import Path

from torch import Tensor

from shapecode.models.files import read_weights, restored, restoring
from shapecode.models.metric import Metric
from shapecode.models.unicode import ShapeUnicode
from shapecode.representations import path_of
from shapecode.storage.versions import Format
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.plugins import is_within
from shapecode.support.rasters import raster_faults
from shapecode.support.types import Settings
from shapecode.training.assembly import build_model
from shapecode.training.variants import DENSE

UNICODE = Format("shapecode model", 4)
DEEP = "patch_encoder"  # what version 2 meant by `deep`, where a representation had one


def load_unicode(path: Path) -> ShapeUnicode:
    weights, header = read_weights(path, UNICODE)
    with restoring(path):
        rasters, model = header["rasters"], header["model"]
        if faults := raster_faults(rasters):
            raise ValueError(faults[0])
        try:
            if header["version"] < 4:
                model = _with_dense_networks(model, rasters)
            return restored(lambda: _built(rasters, model, weights), weights)
        except (ShapecodeError, ImportError) as error:
            raise BadFileError(path, str(error)) from None


def _with_dense_networks(model: Settings, rasters: Settings) -> Settings:
    """Before version 4, the networks that a header did not name were the dense ones."""
    named = {kind: dict.fromkeys(rasters, DENSE[kind]) | model.get(kind, {}) for kind in DENSE}
    if model.get("deep"):
        named["encoders"] |= {name: DEEP for name in rasters if is_within(path_of(name), DEEP)}
    return model | named


def _built(rasters: Settings, model: Settings, weights: dict[str, Tensor]) -> ShapeUnicode:
    built = build_model(rasters, model)
    if "metric.anchors" in weights:
        built.metric = Metric(built.code_size, len(weights["metric.anchors"]))
    return built
