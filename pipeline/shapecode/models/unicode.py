"""Shape Unicode: an encoder and a decoder for each representation, around one code."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from torch import Generator, Tensor, nn
from torch.nn.functional import softplus

from shapecode.models.metric import Metric
from shapecode.support.types import Settings


class Codec(NamedTuple):
    """How a representation's stored rasters (B, ...) meet its networks."""

    from_raster: Callable[[Tensor], Tensor]  # to what encoders read and decoders aim at
    to_raster: Callable[[Tensor], Tensor]  # from what a decoder gives
    distance: Callable[[Tensor, Tensor], Tensor]  # of decoded from true shapes, as one mean
    augment: Callable[[Tensor, float, Generator], Tensor]  # stored rasters, stretched at random


class Branch(NamedTuple):
    """One representation's part of the model. Its encoder has an output size, `features`."""

    encoder: Callable[[Settings, int], nn.Module]
    decoder: Callable[[Settings, int, int], nn.Module]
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
        rasters: dict[str, Settings],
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
