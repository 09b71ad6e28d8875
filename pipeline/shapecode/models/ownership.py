"""Whether codes came from a model, for files too old to name theirs.

A dense encoder ends in code = W h + b with h ≥ 0, so its codes fill only a cone: the span of at
most 16 × width directions, or half of each. Another model's codes lie outside it.
"""

from typing import Any, cast

import numpy as np
from scipy.optimize import nnls
from torch import nn

from shapecode.models.unicode import ShapeUnicode
from shapecode.support.types import Array

TOLERANCE = 1e-3
CHECKED = 3


def is_dense(model: ShapeUnicode) -> bool:
    """Only dense encoders are as old as such files, and only they leave a trace in their codes."""
    return all(isinstance(encoder.head, nn.Sequential) for encoder in model.encoders.values())


def could_encode(model: ShapeUnicode, names: list[str], codes: Array) -> bool | None:
    """Whether each code (N, code_size) can be a mean of codes from the encoders `names`.

    None if the cone is so wide that it holds nearly any code. The encoders must be dense.
    """
    layers: list[Any] = [cast(Any, model.encoders[name]).head[-1] for name in names]
    weights = np.hstack([layer.weight[: model.code_size].cpu().numpy() for layer in layers])
    bias = np.mean([layer.bias[: model.code_size].cpu().numpy() for layer in layers], axis=0)

    def inside(code: Array) -> bool:
        gap = nnls(weights.astype(float), code - bias, maxiter=50 * weights.shape[1])[1]
        return bool(gap <= TOLERANCE * np.linalg.norm(code))

    if not all(map(inside, codes[:: -(-len(codes) // CHECKED) or 1])):
        return False
    return True if weights.shape[1] <= model.code_size else None
