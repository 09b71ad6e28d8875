"""A pretrained vision or text transformer, ready to run, and pictures as its tokens.

Its 8-bit form is made once, and kept in the cache folder.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from safetensors import safe_open
from safetensors.numpy import load, save

from shapecode.embedders.backend import Backend
from shapecode.embedders.transformers.transformer import Affine, Run, Transformer
from shapecode.embedders.transformers.weights import PinnedFile
from shapecode.storage.cache import cached_bytes
from shapecode.support.types import Array

Ends = dict[str, Array]  # the weights before and after the transformer's layers


class Tensors:
    def __init__(self, path: Path) -> None:
        self.file = safe_open(path, "numpy")

    def __getitem__(self, name: str) -> Array:
        return self.file.get_tensor(name)

    def affine(self, name: str) -> Affine:
        return Affine(self[f"{name}.weight"], self[f"{name}.bias"])


class PretrainedNetwork(NamedTuple):
    name: str  # of its files in the cache; a new name makes them again
    weights: PinnedFile
    layers: Callable[[Tensors], Transformer]
    ends: Callable[[Tensors], Ends]
    ends_name: str = ""  # tells apart networks that share their layers

    def prepare(self, backend: Backend) -> tuple[bytes, bytes]:
        """Its ONNX graph and its ends, from the cache if they are whole there."""
        tensors = cache(lambda: Tensors(self.weights.locate(backend.weights)))

        def graph() -> bytes:
            from shapecode.embedders.transformers.on_cpu import as_onnx  # needed only this once

            return as_onnx(self.layers(tensors()))

        def ends() -> bytes:
            return save({name: one.copy() for name, one in self.ends(tensors()).items()})

        path = backend.cache / self.name
        own = Path(f"{path}{self.ends_name}.ends")
        return cached_bytes(Path(f"{path}.onnx"), graph), cached_bytes(own, ends)


@cache
def loaded(model: PretrainedNetwork, backend: Backend) -> tuple[Run, Ends]:
    """On the CPU it uses one thread, as shapes are spread over processes."""
    if backend.device == "cuda":
        from shapecode.embedders.transformers.on_gpu import InTorch
        from shapecode.training.devices import pick_device

        tensors = Tensors(model.weights.locate(backend.weights))
        return InTorch(model.layers(tensors), str(pick_device("cuda"))), model.ends(tensors)
    import onnxruntime

    graph, ends = model.prepare(backend)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph, settings, ["CPUExecutionProvider"])
    return lambda tokens: session.run(None, {"tokens": tokens[None]})[0][0], load(ends)


def grey_embedding(colour: Affine, positions: Array, mean: ArrayLike, deviation: ArrayLike) -> Ends:
    """Folds the scaling of bytes and their three equal channels into the patches' weights."""
    scaled = colour.weight / np.reshape(deviation, (-1, 1, 1))
    bias = colour.bias - (scaled * np.reshape(mean, (-1, 1, 1))).sum(axis=(1, 2, 3))
    weight = scaled.sum(axis=1).reshape(len(bias), -1).T / 255
    return {"patches": weight.astype(np.float32), "places": (positions + bias).astype(np.float32)}


def tokens_of(picture: Array, ends: Ends, every: bool = False) -> tuple[Array, Array]:
    """Tokens (T, width), and which of them show the shape.

    One in four of the white patches stays, as the model needs some background to see an outline.
    """
    across = round(len(ends["places"]) ** 0.5)
    patches = picture.reshape(across, -1, across, len(picture) // across).swapaxes(1, 2)
    shown = patches.min(axis=(2, 3)) < 255
    kept = shown | every
    kept[::2, ::2] = True
    pixels = patches[kept].reshape(int(kept.sum()), -1).astype(np.float32)
    return pixels @ ends["patches"] + ends["places"][kept.ravel()], shown[kept]
