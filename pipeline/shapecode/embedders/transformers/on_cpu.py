"""A transformer as an ONNX graph with 8-bit products, which a CPU runs twice as fast."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from shapecode.embedders.transformers.transformer import EPSILON, Affine, Transformer, forward
from shapecode.support.types import Array

RUNTIME = "com.microsoft"
# AVX2 adds pairs of 8-bit products in 16 bits, which overflows with weights of more than 7.
LARGEST_WEIGHT = 63


class Graph:
    """Each operation adds nodes, and gives the name of its result."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str | Array, outputs: int = 1, **attributes: Any) -> Any:
        given = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        names = [f"result{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(kind, given, names, **attributes))
        return names if outputs > 1 else names[0]

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def norm(self, tokens: str, affine: Affine) -> str:
        return self.node("LayerNormalization", tokens, *affine, epsilon=EPSILON)

    def linear(self, tokens: str, affine: Affine) -> str:
        """A few tokens are far larger than the rest, so each is scaled alone before rounding."""
        steps = np.abs(affine.weight).max(axis=1).clip(1e-12) / LARGEST_WEIGHT
        whole = np.rint(affine.weight.T / steps).astype(np.int8, order="C")
        sizes = self.node("ReduceMax", self.node("Abs", tokens), np.array([-1]))
        level = self.node("Div", tokens, sizes)
        product = self.node("DynamicQuantizeMatMul", level, whole, steps, domain=RUNTIME)
        return self.add(self.node("Mul", product, sizes), affine.bias)

    def attention(self, query_key_value: str, heads: int) -> str:
        parts = self.node("Split", query_key_value, outputs=3, axis=-1, num_outputs=3)
        return self.node("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME)

    def gelu(self, tokens: str, approximate: str) -> str:
        return self.node("Gelu", tokens, approximate=approximate)

    def add(self, first: str, second: str | Array) -> str:
        return self.node("Add", first, second)


def as_onnx(model: Transformer) -> bytes:
    """The graph from tokens (1, count, width) to tokens, serialised."""
    shape: list[Any] = [1, "count", len(model.final_norm.bias)]
    graph = Graph()
    given, result = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name in ("tokens", forward(graph, model, "tokens"))
    )
    whole = helper.make_model(
        helper.make_graph(graph.nodes, "transformer", given, result, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)],
        ir_version=9,
    )
    return whole.SerializeToString()
