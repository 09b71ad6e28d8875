"""Shape Unicode: an encoder and a decoder for each representation, around one code."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from torch import Generator, Tensor, nn
from torch.nn.functional import softplus

from shapecode.support.types import Settings


class Networks(Protocol):
    """What the module of a representation provides. An Encoder has an output size, `features`.

    It may also provide a DeepEncoder, which a deep model uses in the Encoder's place.
    """

    Encoder: Callable[[Settings, int], nn.Module]
    Decoder: Callable[[Settings, int, int], nn.Module]

    def from_raster(self, raster: Tensor) -> Tensor: ...

    def augment(self, raster: Tensor, stretch: float, rng: Generator) -> Tensor: ...

    def to_raster(self, decoded: Tensor) -> Tensor: ...

    def distance(self, decoded: Tensor, target: Tensor) -> Tensor: ...


def networks(name: str) -> Networks:
    module = f"shapecode.models.{name}"
    # torch.compile can follow a look-up, but not an import.
    return cast(Networks, sys.modules.get(module) or import_module(module))


class Gaussian(NamedTuple):
    mean: Tensor
    deviation: Tensor


class GaussianEncoder(nn.Module):
    def __init__(self, body: nn.Module, width: int, code_size: int, min_deviation: float) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Sequential(
            nn.Linear(cast(int, body.features), 16 * width, bias=False),
            nn.BatchNorm1d(16 * width),
            nn.ReLU(),
            nn.Linear(16 * width, 2 * code_size),
        )
        self.min_deviation = min_deviation

    def forward(self, shapes: Tensor) -> Gaussian:
        mean, spread = self.head(self.body(shapes)).float().chunk(2, dim=1)
        # With no KL term nothing holds the deviation above zero, so it has a floor.
        return Gaussian(mean, self.min_deviation + softplus(spread - 3))


class ShapeUnicode(nn.Module):
    def __init__(
        self,
        rasters: dict[str, Settings],
        width: int,
        code_size: int,
        min_deviation: float,
        deep: bool = False,
    ) -> None:
        super().__init__()
        self.names, self.rasters, self.code_size = sorted(rasters), rasters, code_size
        self.encoders, self.decoders = nn.ModuleDict(), nn.ModuleDict()
        for name in self.names:
            plain = networks(name).Encoder
            encoder = getattr(networks(name), "DeepEncoder", plain) if deep else plain
            body = encoder(rasters[name], width)
            self.encoders[name] = GaussianEncoder(body, width, code_size, min_deviation)
            self.decoders[name] = networks(name).Decoder(rasters[name], width, code_size)

    def encode(self, name: str, rasters: Tensor) -> Tensor:
        """Stored rasters (B, ...) to their mean codes (B, code_size)."""
        return self.encoders[name](networks(name).from_raster(rasters)).mean

    def decode(self, name: str, codes: Tensor) -> Tensor:
        """Codes (B, code_size) to rasters in their stored form."""
        return networks(name).to_raster(self.decoders[name](codes))
