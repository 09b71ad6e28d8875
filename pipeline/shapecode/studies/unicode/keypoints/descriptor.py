"""The correspondence head: a point and its shape's code, to a descriptor of unit length."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

SIZE = 16


class Descriptor(nn.Module):
    def __init__(self, code_size: int, hidden: int, repeats: int, local: int = 0) -> None:
        super().__init__()
        self.repeats = repeats
        # One dense layer on [xyz, …, xyz, code], split so that the code's share is worked out once.
        self.of_point, self.of_code = (
            nn.Linear(3 * repeats + local, hidden),
            nn.Linear(code_size, hidden),
        )
        self.rest = nn.Sequential(
            nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, SIZE)
        )

    def forward(self, points: Tensor, codes: Tensor) -> Tensor:
        """Points (B, N, 3 + local) and codes (B, code_size), to (B, N, SIZE).

        A point is its xyz in the frame, and then any local features.
        """
        given = torch.cat([4 * points[..., :3].repeat(1, 1, self.repeats), points[..., 3:]], dim=2)
        joined = self.of_point(given) + self.of_code(codes / 4)[:, None]
        return normalize(self.rest(joined), dim=2)


def semi_hard_triplet_loss(
    anchors: Tensor, positives: Tensor, apart: Tensor, margin: float
) -> Tensor:
    """Row i of `positives` (B, N, D) matches row i of `anchors`; rows `apart` (B, N, N) do not.

    Each anchor's negative is the nearest one that is farther than its positive.
    """
    distances = (2 - 2 * anchors @ positives.mT).clamp_min(1e-8).sqrt()
    own = distances.diagonal(dim1=1, dim2=2)
    negative = distances.masked_fill(~apart | (distances <= own[..., None]), torch.inf).amin(dim=2)
    return (own - negative + margin).relu().mean()
