"""A pretrained model, ready to run. Its 8-bit form is made once and kept in the cache folder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open
from safetensors.numpy import load, save

from shapecode.library.options import Options
from shapecode.library.pretrained.transformer import Affine, Run, Transformer
from shapecode.library.pretrained.weights import PinnedFile
from shapecode.storage.cached import cached_bytes
from shapecode.support.types import Array

Ends = dict[str, Array]  # the weights before and after the transformer's layers


class Tensors:
    def __init__(self, path: Path) -> None:
        self.file = safe_open(path, "numpy")

    def __getitem__(self, name: str) -> Array:
        return self.file.get_tensor(name)

    def affine(self, name: str) -> Affine:
        return Affine(self[f"{name}.weight"], self[f"{name}.bias"])


class Pretrained(NamedTuple):
    name: str  # of its files in the cache; a new name makes them again
    weights: PinnedFile
    layers: Callable[[Tensors], Transformer]
    ends: Callable[[Tensors], Ends]

    def prepare(self, options: Options) -> tuple[bytes, bytes]:
        """Its ONNX graph and its ends, from the cache if they are whole there."""
        tensors = cache(lambda: Tensors(self.weights.found(options.weights)))

        def graph() -> bytes:
            from shapecode.library.pretrained.on_cpu import as_onnx  # needed only this once

            return as_onnx(self.layers(tensors()))

        def ends() -> bytes:
            return save({name: one.copy() for name, one in self.ends(tensors()).items()})

        path = options.cache / self.name
        return cached_bytes(Path(f"{path}.onnx"), graph), cached_bytes(Path(f"{path}.ends"), ends)


@cache
def loaded(model: Pretrained, options: Options) -> tuple[Run, Ends]:
    """On the CPU it uses one thread, as shapes are spread over processes."""
    if options.device == "cuda":
        from shapecode.library.pretrained.on_gpu import InTorch

        tensors = Tensors(model.weights.found(options.weights))
        return InTorch(model.layers(tensors), "cuda"), model.ends(tensors)
    import onnxruntime

    graph, ends = model.prepare(options)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph, settings, ["CPUExecutionProvider"])
    return lambda tokens: session.run(None, {"tokens": tokens[None]})[0][0], load(ends)
