"""The decoders and arrays in the form that the report's scripts read."""

import base64
import gzip
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from shapecode.representations import drawing
from shapecode.representations.grid_code import SIDE, AxialBlock, CodeToCells, PointFlow
from shapecode.representations.layers import Blend, Subdivide
from shapecode.studies.unicode.translation.stages import PULL, cloud_name
from shapecode.support.types import Array, Json
from shapecode.training.model import ShapeUnicode

DENSE = (nn.Linear, nn.LayerNorm, nn.ReLU, nn.Flatten, nn.Unflatten, Subdivide, Blend)
KNOWN = (*DENSE, CodeToCells, AxialBlock, PointFlow)


@torch.no_grad()
def portable_decoder(model: ShapeUnicode, name: str, kind: str, mean: Tensor) -> Json | None:
    """None, unless a chain of KNOWN layers gives what is drawn. `kind` is cloud or cells.

    `mean` (1, code_size) is any shape's, to check that on.
    """
    decoder = model.decoders[name]
    layers = list(_layers(decoder))
    if not all(type(layer) in KNOWN for layer in layers):
        return None
    if not (ending := _ending(decoder, nn.Sequential(*layers), model.code_size)):
        return None
    scale, offsets = ending
    to_raster, outputs = model.codecs[name].to_raster, decoder(mean)
    if kind == "cells":  # so that a cell is full where its output is over zero
        logits = torch.linspace(-8, 8, 16001)
        threshold = logits[int((to_raster(logits) == 0).sum()) - 1]
        offsets, shown = offsets - threshold, outputs > threshold
    else:
        shown = outputs
    drawn = getattr(drawing(name), kind)(to_raster(outputs)[0].numpy())
    if drawn.size != shown.numel() or np.isclose(drawn.ravel(), shown.ravel()).mean() < 0.99:
        return None
    return {"layers": _chain(decoder), "scale": scale, "offsets": _floats(offsets)}


def portable_settling(model: ShapeUnicode) -> Json | None:
    """What the page needs to settle a blend: the layers from a cloud's marks to a code's cells."""
    if not (name := cloud_name(model)):
        return None
    encoder: Any = model.encoders[name]
    body, head = encoder.body, encoder.head
    if not head.channels:
        return None
    means = head.local.weight[: head.channels], head.local.bias[: head.channels]
    return {
        "pull": PULL,
        "first": _described(body.first),
        "merge": _described(body.merge),
        "positions": _floats(body.positions),
        "rest": [*_chain(body.mix), {"type": "dense"} | _weights(*means)],
    }


def _layers(module: nn.Module) -> Iterator[nn.Module]:
    if isinstance(module, KNOWN) or not list(module.children()):
        yield module
    else:
        for child in module.children():
            yield from _layers(child)


def _ending(decoder: nn.Module, chain: nn.Module, code_size: int) -> tuple[float, Tensor] | None:
    """The scale and offsets that turn the chain's output into the decoder's, if any do."""
    probes = torch.randn(3, code_size, generator=torch.Generator().manual_seed(0))
    try:
        ours, theirs = chain(probes).flatten(1), decoder(probes).flatten(1)
        step, true_step = ours[1] - ours[0], theirs[1] - theirs[0]
        scale = step @ true_step / (step @ step).clamp_min(1e-20)
    except RuntimeError:  # the layers do not follow one another
        return None
    offsets = (theirs - scale * ours).round(decimals=5)
    return (scale.item(), offsets[0]) if torch.allclose(offsets[0], offsets[2], atol=1e-2) else None


def _chain(module: nn.Module) -> list[Json]:
    return list(map(_described, _layers(module)))


def _described(layer: nn.Module) -> Json:
    match layer:
        case nn.Linear():
            return {"type": "dense"} | _weights(layer.weight, layer.bias)
        case nn.LayerNorm():
            parts = {"gains": _floats(layer.weight), "biases": _floats(layer.bias)}
            return {"type": "normalise", "epsilon": layer.eps} | parts
        case Subdivide():
            return _described(layer.dense) | {"type": "subdivide", "factor": layer.patch[0]}
        case Blend():
            kernels = layer.convolution.weight.movedim(1, -1).flatten(1)
            return {"type": "blend"} | _weights(kernels, layer.convolution.bias)
        case CodeToCells():
            parts = {"overall": _described(layer.overall), "widen": _described(layer.widen)}
            return {"type": "cells", "side": SIDE, "positions": _floats(layer.positions)} | parts
        case AxialBlock():
            narrow = _chain(nn.Sequential(layer.normalise, layer.narrow, nn.ReLU()))
            parts = {"widen": _described(layer.widen)}
            return {"type": "axial", "narrow": narrow, "rows": _chain(layer.rows)} | parts
        case PointFlow():
            chains = {"rough": _chain(layer.rough), "fields": _chain(layer.fields)}
            return {"type": "flow", "start": _floats(layer.start)} | chains
    return {"type": "rectify" if isinstance(layer, nn.ReLU) else "keep"}


def _weights(matrix: Tensor, biases: Tensor | None) -> Json:
    added = torch.zeros(len(matrix)) if biases is None else biases
    return {"weights": quantised(matrix.detach().numpy(), "int8"), "biases": _floats(added)}


def _floats(values: Tensor) -> Json:
    return packed(values.detach().numpy(), "float32")


def packed(values: Array, kind: str) -> Json:
    """`kind` is uint8, int8 or float32. The values must fit it."""
    stored = np.ascontiguousarray(values, np.dtype(kind).newbyteorder("<"))
    return {"kind": kind, "gzip": base64.b64encode(gzip.compress(stored.data, 6, mtime=0)).decode()}


def quantised(rows: Array, kind: str) -> Json:
    """A matrix as whole numbers, with a scale for each row."""
    scales = np.abs(rows).max(axis=1).clip(1e-12) / np.iinfo(kind).max
    return {
        "whole": packed(np.rint(rows / scales[:, None]), kind),
        "scales": packed(scales, "float32"),
    }
