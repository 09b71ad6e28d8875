"""Shape Unicode: an encoder and a decoder for each representation, around one code."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import softplus

from shapecode.support.types import Json
from shapecode.training.settings import NetworkSettings, encoder_path, networks_path


class Codec(NamedTuple):
    """How a representation's stored rasters (B, ...) meet its networks."""

    from_raster: Callable[[Tensor], Tensor]  # to what encoders read and decoders aim at
    to_raster: Callable[[Tensor], Tensor]  # from what a decoder gives
    distance: Callable[[Tensor, Tensor], Tensor]  # of decoded from true shapes, as one mean
    augment: Callable[[Tensor, float, Generator], Tensor]  # stored rasters, stretched at random


class Branch(NamedTuple):
    """One representation's part of the model. Its encoder has an output size, `features`."""

    encoder: Callable[[Json, int], nn.Module]
    decoder: Callable[[Json, int, int], nn.Module]
    codec: Codec


class Gaussian(NamedTuple):
    mean: Tensor
    deviation: Tensor


def dense_head(features: int, width: int, code_size: int) -> nn.Sequential:
    """For an encoder that gives flat features, and has no `make_head` of its own."""
    return nn.Sequential(
        nn.Linear(features, 16 * width, bias=False),
        nn.BatchNorm1d(16 * width),
        nn.ReLU(),
        nn.Linear(16 * width, 2 * code_size),
    )


class GaussianEncoder(nn.Module):
    def __init__(self, body: Any, width: int, code_size: int, min_deviation: float) -> None:
        super().__init__()
        self.body = body
        make_head = getattr(body, "make_head", partial(dense_head, body.features, width))
        self.head: nn.Module = make_head(code_size)
        self.min_deviation = min_deviation

    def forward(self, shapes: Tensor) -> Gaussian:
        """Shapes (B, ...) to a mean and a deviation, each (B, code_size)."""
        mean, spread = self.head(self.body(shapes)).float().chunk(2, dim=1)
        # With no KL term nothing holds the deviation above zero, so it has a floor.
        return Gaussian(mean, self.min_deviation + softplus(spread - 3))


class ShapeUnicode(nn.Module):
    def __init__(
        self,
        rasters: dict[str, Json],
        width: int,
        code_size: int,
        min_deviation: float,
        branches: dict[str, Branch],
    ) -> None:
        super().__init__()
        self.names, self.rasters, self.code_size = sorted(rasters), rasters, code_size
        self.encoders, self.decoders = nn.ModuleDict(), nn.ModuleDict()
        self.metric: Metric | None = None  # fitted after training
        self.codecs = {name: branch.codec for name, branch in branches.items()}
        for name in self.names:
            body = branches[name].encoder(rasters[name], width)
            self.encoders[name] = GaussianEncoder(body, width, code_size, min_deviation)
            self.decoders[name] = branches[name].decoder(rasters[name], width, code_size)

    def encode(self, name: str, rasters: Tensor) -> Tensor:
        """Stored rasters (B, ...) to their mean codes (B, code_size)."""
        means = self.encoders[name](self.codecs[name].from_raster(rasters)).mean
        return self.metric(means) if self.metric else means

    def decode(self, name: str, codes: Tensor) -> Tensor:
        """Codes (B, code_size) to rasters in their stored form."""
        return self.codecs[name].to_raster(self.decoders[name](self.means_of(codes)))

    def means_of(self, codes: Tensor) -> Tensor:
        """Codes as the decoders read them."""
        return self.metric.undo(codes) if self.metric else codes


class Metric(nn.Module):
    """code = [(mean − centre) axes / spread, softmax(W mean + b) anchors].

    The axes are the principal ones, less those of least variance, whose places the classes take.
    """

    centre: Tensor
    axes: Tensor
    spread: Tensor
    anchors: Tensor

    def __init__(self, code_size: int, classes: int) -> None:
        super().__init__()
        self.kept = code_size - min(classes, code_size // 4)
        self.register_buffer("centre", torch.zeros(code_size))
        self.register_buffer("axes", torch.zeros(code_size, self.kept))
        self.register_buffer("spread", torch.ones(()))
        self.register_buffer("anchors", torch.zeros(classes, code_size - self.kept))
        self.classes = nn.Linear(code_size, classes)

    def forward(self, means: Tensor) -> Tensor:
        own, probabilities = (means - self.centre) @ self.axes, self.classes(means).softmax(dim=1)
        return torch.cat([own / self.spread, probabilities @ self.anchors], dim=1)

    def undo(self, codes: Tensor) -> Tensor:
        return self.centre + self.spread * codes[:, : self.kept] @ self.axes.T


def build_model(rasters: dict[str, Json], model: NetworkSettings) -> ShapeUnicode:
    """With the networks that `model` names, for each of `rasters`."""
    branches = {}
    for name in rasters:
        networks = import_module(networks_path(name, model))
        codec = Codec(*(getattr(networks, function) for function in Codec._fields))
        encoder = import_module(encoder_path(name, model)).Encoder
        branches[name] = Branch(encoder, networks.Decoder, codec)
    return ShapeUnicode(rasters, model.width, model.code_size, model.min_deviation, branches)
