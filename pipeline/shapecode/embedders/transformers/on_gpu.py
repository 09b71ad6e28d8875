"""A transformer in torch, in float32."""

import torch
from torch import Tensor
from torch.nn import functional

from shapecode.embedders.transformers.transformer import EPSILON, Affine, Transformer, forward
from shapecode.support.types import Array


class InTorch:
    def __init__(self, model: Transformer, device: str) -> None:
        self.model, self.device = model, device
        self.moved: dict[int, list[Tensor]] = {}

    @torch.inference_mode()
    def __call__(self, tokens: Array) -> Array:
        result = forward(self, self.model, torch.tensor(tokens, device=self.device))
        return result.cpu().numpy()

    def _tensors(self, affine: Affine) -> list[Tensor]:
        if id(affine) not in self.moved:
            self.moved[id(affine)] = [torch.tensor(one, device=self.device) for one in affine]
        return self.moved[id(affine)]

    def norm(self, tokens: Tensor, affine: Affine) -> Tensor:
        weight, bias = self._tensors(affine)
        return functional.layer_norm(tokens, weight.shape, weight, bias, EPSILON)

    def linear(self, tokens: Tensor, affine: Affine) -> Tensor:
        return functional.linear(tokens, *self._tensors(affine))

    def attention(self, query_key_value: Tensor, heads: int) -> Tensor:
        query, key, value = query_key_value.unflatten(1, (3, 1, heads, -1)).permute(1, 2, 3, 0, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return attended[0].transpose(0, 1).flatten(1)

    def gelu(self, tokens: Tensor, approximate: str) -> Tensor:
        return functional.gelu(tokens, approximate=approximate)

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return first + second
