"""Model files: safetensors, with the settings that rebuild the network in the header."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from shapecode.models.unicode import ShapeUnicode
from shapecode.storage.atomic import replacing
from shapecode.storage.versions import Format
from shapecode.support.errors import BadFileError
from shapecode.support.rasters import raster_faults
from shapecode.support.types import Settings

UNICODE = Format("shapecode model", 2)
Network = TypeVar("Network", bound=nn.Module)


def write_weights(path: Path, kind: Format, weights: dict[str, Tensor], header: Settings) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"shapecode": json.dumps(kind.stamp() | header)}))


def read_weights(path: Path, kind: Format) -> tuple[dict[str, Tensor], Settings]:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("shapecode", "{}"))
            kind.check(path, header)
            return {name: file.get_tensor(name) for name in file.offset_keys()}, header
    except (OSError, SafetensorError, ValueError, AttributeError) as error:
        raise BadFileError(path, f"cannot be read as a model ({error})") from None


@contextmanager
def restoring(path: Path) -> Iterator[None]:
    """Around code that trusts a file's header."""
    try:
        yield
    except (LookupError, TypeError, ValueError, RuntimeError, ArithmeticError) as error:
        cause = " ".join(str(error).split())[:200]
        raise BadFileError(path, f"its header does not fit its weights ({cause})") from None


def restored(build: Callable[[], Network], weights: dict[str, Tensor]) -> Network:
    """Built with no memory of its own, so that a header cannot ask for more than its file has."""
    with torch.device("meta"):
        network = build()
    network.load_state_dict(weights, assign=True)
    return network.eval().requires_grad_(False)


def load_unicode(path: Path) -> ShapeUnicode:
    weights, header = read_weights(path, UNICODE)
    with restoring(path):
        # A representation's name picks a module to import.
        if faults := raster_faults(header["rasters"]):
            raise ValueError(faults[0])
        return restored(lambda: ShapeUnicode(header["rasters"], **header["model"]), weights)
