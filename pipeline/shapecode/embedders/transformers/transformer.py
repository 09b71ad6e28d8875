"""The layers that DINOv2 and both halves of SigLIP share, written once for two runtimes."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from shapecode.support.types import Array

EPSILON = 1e-6
Run = Callable[[Array], Array]  # tokens (T, width) to tokens (T, width)


class Affine(NamedTuple):
    weight: Array  # (outputs, inputs), or (width,) for a norm
    bias: Array


class Layer(NamedTuple):
    before_attention: Affine
    query_key_value: Affine
    attended: Affine
    before_mlp: Affine
    widen: Affine
    narrow: Affine


class Transformer(NamedTuple):
    layers: list[Layer]
    final_norm: Affine
    heads: int
    gelu: str  # "none" for the exact function, or "tanh"


class Operations(Protocol):
    def norm(self, tokens: Any, affine: Affine) -> Any: ...

    def linear(self, tokens: Any, affine: Affine) -> Any: ...

    def attention(self, query_key_value: Any, heads: int) -> Any: ...

    def gelu(self, tokens: Any, approximate: str) -> Any: ...

    def add(self, first: Any, second: Any) -> Any: ...


def forward(do: Operations, model: Transformer, tokens: Any) -> Any:
    """Each layer is x += attention(norm(x)), then x += mlp(norm(x))."""
    for layer in model.layers:
        mixed = do.linear(do.norm(tokens, layer.before_attention), layer.query_key_value)
        tokens = do.add(tokens, do.linear(do.attention(mixed, model.heads), layer.attended))
        wide = do.linear(do.norm(tokens, layer.before_mlp), layer.widen)
        tokens = do.add(tokens, do.linear(do.gelu(wide, model.gelu), layer.narrow))
    return do.norm(tokens, model.final_norm)


def stacked(*parts: Affine) -> Affine:
    """One layer that gives the outputs of all the `parts`, end to end."""
    return Affine(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
