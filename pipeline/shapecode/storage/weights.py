"""Files of weights: safetensors, with the settings that rebuild the network in the header."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from shapecode.storage.atomic import replacing
from shapecode.storage.migrations import look_trained, migrate_header, migrate_weights
from shapecode.storage.versions import Format
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

HEADER_FAULTS = (LookupError, TypeError, ValueError, RuntimeError, ArithmeticError, AttributeError)


def write_weights(path: Path, kind: Format, weights: Mapping[str, ArrayLike], header: Json) -> None:
    """Write named arrays, or tensors on the CPU, with the format's stamp and a checksum."""
    arrays = {name: np.asarray(values, order="C") for name, values in weights.items()}
    header = kind.stamp() | header | {"checksum": _checksum(arrays)}
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, {"shapecode": json.dumps(header)}))


def read_header(path: Path, kind: Format) -> Json:
    """The header as this release writes it, without reading the weights."""
    with _opening(path) as file:
        header = json.loads((file.metadata() or {}).get("shapecode", "{}"))
        kind.check(path, header)
    with trusting_header(path):
        return migrate_header(header)


def read_weights(path: Path, kind: Format) -> tuple[dict[str, Array], Json]:
    """The named arrays and the header, as this release writes them. Damage is refused."""
    header = read_header(path, kind)
    with _opening(path) as file:
        weights = {name: file.get_tensor(name) for name in file.offset_keys()}
    checksum = header.get("checksum")
    if not (checksum == _checksum(weights) if checksum else look_trained(weights, header)):
        raise BadFileError(path, "its weights are damaged; copy the file again")
    with trusting_header(path):
        return migrate_weights(weights, header), header


def file_digest(path: Path) -> str:
    """The name by which codes and heads refer to a model's file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


@contextmanager
def trusting_header(path: Path) -> Iterator[None]:
    """Turn whatever a false header makes the enclosed code raise into a refusal of the file."""
    try:
        yield
    except HEADER_FAULTS as error:
        cause = " ".join(str(error).split())[:200]
        raise BadFileError(path, f"its header does not fit its weights ({cause})") from None


@contextmanager
def _opening(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (OSError, SafetensorError, ValueError, TypeError, AttributeError) as error:
        raise BadFileError(path, f"cannot be read as a model ({error})") from None


def _checksum(weights: dict[str, Array]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].ravel().data)
    return digest.hexdigest()
