"""A trained model as functions from arrays to arrays, and networks in files of weights."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor, nn

from shapecode.representations.settings import RasterSettings
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import file_digest, read_weights, trusting_header
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.settings import describe_faults
from shapecode.support.types import Array
from shapecode.training.devices import pick_device
from shapecode.training.model import Metric, ShapeUnicode, build_model
from shapecode.training.settings import NetworkSettings

BATCH_SIZE = 32


class FrozenModel:
    def __init__(self, path: Path, device: str, exclusive: bool = False) -> None:
        self.device = pick_device(device, exclusive)
        self.model = load_model(path).to(self.device)
        self.digest = file_digest(path)

    def encode(self, name: str, rasters: Array) -> Array:
        return self._in_batches(self.model.encode, name, rasters)

    def decode(self, name: str, codes: Array) -> Array:
        return self._in_batches(self.model.decode, name, codes)

    def _in_batches(self, apply: Callable[[str, Tensor], Tensor], name: str, rows: Array) -> Array:
        batches = torch.from_numpy(rows).split(BATCH_SIZE)
        made = [apply(name, batch.to(self.device)).cpu().numpy() for batch in batches]
        return np.concatenate(made)


Network = TypeVar("Network", bound=nn.Module)


def restore(build: Callable[[], Network], weights: Mapping[str, Array]) -> Network:
    """Built with no memory of its own, so that a header cannot ask for more than its file has."""
    with torch.device("meta"):
        network = build()
    network.load_state_dict({name: torch.tensor(one) for name, one in weights.items()}, assign=True)
    return network.eval().requires_grad_(False)


def load_model(path: Path) -> ShapeUnicode:
    """The model in a model.safetensors, frozen and on the CPU."""
    weights, header = read_weights(path, MODEL_FORMAT)

    def build() -> ShapeUnicode:
        model = build_model(header["rasters"], NetworkSettings(**header["model"]))
        if "metric.anchors" in weights:
            model.metric = Metric(model.code_size, len(weights["metric.anchors"]))
        return model

    with trusting_header(path):
        try:
            RasterSettings(**header["rasters"])  # so that a header cannot ask for any size
            return restore(build, weights)
        except ValidationError as error:
            raise BadFileError(path, describe_faults(error, lambda _: [])[0]) from None
        except (ShapecodeError, ImportError) as error:
            raise BadFileError(path, str(error)) from None
