"""What the encoder and the distance share."""

import torch
from torch import Tensor


def plain_cpu(values: Tensor) -> bool:
    """Whether numba may work on it: it is on the CPU, and torch is not compiling."""
    return values.is_cpu and not torch.compiler.is_compiling()


def take(rows: Tensor, indices: Tensor) -> Tensor:
    """Rows (B, N, C) at indices (B, M): (B, M, C)."""
    return rows.gather(1, indices[:, :, None].expand(-1, -1, rows.shape[2]))
