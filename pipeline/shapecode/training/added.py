"""Encoders that join a trained model, each for a representation that it was not trained on."""

from importlib import import_module
from pathlib import Path

from torch import nn

from shapecode.representations import ADDED, path_of
from shapecode.storage.versions import ADDED_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.training.frozen import FrozenModel, restore
from shapecode.training.model import Codec, GaussianEncoder
from shapecode.training.settings import GRID


def new_encoder(frozen: FrozenModel, name: str, width: int) -> GaussianEncoder:
    """An untrained one, for the model's code."""
    body = import_module(path_of(name, GRID)).Encoder({}, width)
    return GaussianEncoder(body, width, frozen.model.code_size, 0)


def attach(frozen: FrozenModel, name: str, encoder: nn.Module) -> None:
    """The model's `encode` then takes this name too."""
    usual = next(iter(frozen.model.codecs.values()))  # only `from_raster` is ever used
    frozen.model.encoders[name] = encoder.to(frozen.device)
    frozen.model.codecs[name] = Codec(import_module(path_of(name, GRID)).from_raster, *usual[1:])


def save_added(path: Path, frozen: FrozenModel, names: list[str], width: int) -> None:
    """Write the encoders that were attached under these names."""
    encoders = nn.ModuleDict({name: frozen.model.encoders[name] for name in names})
    weights = {key: one.cpu() for key, one in encoders.state_dict().items()}
    write_weights(
        path, ADDED_FORMAT, weights, {"names": names, "width": width, "model": frozen.digest}
    )


def load_added(path: Path, frozen: FrozenModel) -> None:
    """Attach what `save_added` wrote."""
    weights, header = read_weights(path, ADDED_FORMAT)
    with trusting_header(path):
        names, width = [name for name in ADDED if name in header["names"]], header["width"]
        encoders = restore(
            lambda: nn.ModuleDict({one: new_encoder(frozen, one, width) for one in names}), weights
        )
    for name, encoder in encoders.items():
        attach(frozen, name, encoder)
