"""A network that tells which of the 24 axis-aligned turns has been done to a shape."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from shapecode.geometry.frame import ANY, AXIS_ROTATIONS, upright_rotation
from shapecode.representations import representation
from shapecode.representations.layers import COARSEST, halving
from shapecode.representations.shapes import rasterise_shape
from shapecode.shape import Shape
from shapecode.shape.pose import UPRIGHTING, Pose, allowed_rotations, usual_axes
from shapecode.storage.versions import ORIENTER_FORMAT
from shapecode.storage.weights import read_weights, trusting_header, write_weights
from shapecode.support.types import Array, Json
from shapecode.training.frozen import restore

# How much likelier than any other a pose is taken to be beforehand, if it is the training files'
# or the frame's own; if it is the usual heading for an `up` that the user gave; and if it is usual,
# but the shape's own axes lie askew in it.
USUAL_ODDS, STATED_ODDS, ASKEW_ODDS = 200, 200, 20


LEVEL = np.cos(np.radians(8))


MAX_POSES, ENOUGH = 3, 0.9
SIDE = 16
WIDTH = 24
# COMPOSED[a, b] is the turn that does b and then a.
COMPOSED = torch.from_numpy(
    np.einsum("aij,bjk,cik->abc", AXIS_ROTATIONS, AXIS_ROTATIONS, AXIS_ROTATIONS).argmax(axis=2)
)


class Orienter(nn.Module):
    sharpness: Tensor

    def __init__(self, names: list[str], up: str, front: str) -> None:
        """It reads the representations `names`. `up` and `front` are the training files' axes."""
        super().__init__()
        self.names, self.up, self.front = names, up, front
        rest, channels = halving(3, WIDTH, WIDTH, SIDE // 2)
        self.layers = nn.Sequential(
            nn.Conv3d(len(names), WIDTH, 4, stride=2, padding=1, bias=False),
            rest,
            nn.Flatten(),
            nn.Linear(channels * COARSEST**3, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
            nn.Linear(256, len(AXIS_ROTATIONS)),
        )
        self.register_buffer("sharpness", torch.ones(()))

    def forward(self, grids: Tensor) -> Tensor:
        """Grids (B, names, SIDE³) in bytes, to logits (B, 24)."""
        cubes = (grids / 255).unflatten(2, (SIDE,) * 3)
        return self.layers(cubes.contiguous(memory_format=torch.channels_last_3d))

    @torch.no_grad()
    def evidence(self, grids: Tensor) -> Tensor:
        """Logits (24,) for one shape, pooled over its 24 turns, so its given pose cannot matter."""
        copies = grids[:, turned_cells()].transpose(0, 1)
        return self.sharpness * self(copies).log_softmax(dim=1).gather(1, COMPOSED).mean(dim=0)


@cache
def turned_cells() -> Tensor:
    """(24, SIDE³): for each turn, the cell that each cell of the turned grid comes from."""
    centres = np.indices((SIDE,) * 3).reshape(3, -1).T - (SIDE - 1) / 2
    cells = np.rint(centres @ AXIS_ROTATIONS + (SIDE - 1) / 2).astype(int)
    return torch.from_numpy(cells @ [SIDE**2, SIDE, 1])


def save_orienter(path: Path, orienter: Orienter) -> None:
    """Write its weights, with the axes that it assumes."""
    header = {"names": orienter.names, "up": orienter.up, "front": orienter.front}
    write_weights(path, ORIENTER_FORMAT, orienter.state_dict(), header)


def load_orienter(path: Path) -> Orienter:
    """What `save_orienter` wrote."""
    weights, header = read_weights(path, ORIENTER_FORMAT)
    with trusting_header(path):
        if header["up"] != ANY:
            upright_rotation(header["up"], header["front"])
        return restore(lambda: Orienter(header["names"], header["up"], header["front"]), weights)


def coarse_grids(names: list[str], rasters: dict[str, Array]) -> Tensor:
    """(names, SIDE³) for one shape, with zeros for a representation that it does not come in."""
    grids = np.zeros((len(names), SIDE**3), np.uint8)
    for grid, name in zip(grids, names, strict=True):
        if name in rasters:
            grid[:] = 255 * representation(name).occupancy(rasters[name], SIDE).ravel()
    return torch.from_numpy(grids)


@dataclass(frozen=True)
class LearnedPose:
    """A `PoseFinder` that weighs the orienter's evidence against the axes that are usual."""

    orienter: Orienter
    rasters: dict[str, Json]
    up: str | None = None
    front: str | None = None

    def poses(self, shape: Shape) -> list[Pose]:
        """As many as it takes to be fairly sure."""
        known = self.orienter.names
        rasters = {
            name: self.rasters[name] for name in ([shape.kind] if shape.kind in known else known)
        }
        rotations, logits, priors = [], [], []
        for start, odds in self._starts(shape):
            evidence = self.orienter.evidence(
                coarse_grids(known, rasterise_shape(shape, start, rasters))
            )
            rotations += list(UPRIGHTING[odds > 0] @ start)
            logits += list(evidence.numpy()[odds > 0])
            priors += list(np.log(odds[odds > 0]))
        posterior, unaided = softmax(np.add(logits, priors)), softmax(logits)
        ups, best = np.array(rotations)[:, 1], np.argsort(-posterior, kind="stable")[:MAX_POSES]
        best = best[: np.searchsorted(posterior[best].cumsum(), ENOUGH) + 1]
        weights, trusts = (
            posterior[best] / posterior[best].sum(),
            (ups[best] @ ups.T > LEVEL) @ unaided,
        )
        return [
            Pose(rotations[index], float(weight), float(trust))
            for index, weight, trust in zip(best, weights, trusts, strict=True)
        ]

    def _starts(self, shape: Shape) -> list[tuple[Array, Array]]:
        """The file's axes, the canonical frame or both, with the odds of each turn after it."""
        up, front, trained = self.up, self.front, (self.orienter.up, self.orienter.front)
        if trained[0] == ANY:
            return [(shape.canonical_frame, _odds([np.eye(3)], ASKEW_ODDS))]
        usual = [upright_rotation(*usual_axes(trained, up))]
        if not up:
            usual.append(np.eye(3))
        if up or front:
            odds = _odds(usual, STATED_ODDS if up else USUAL_ODDS)
            return [(np.eye(3), np.where(allowed_rotations(up, front), odds, 0))]
        if np.abs(shape.canonical_frame).max(axis=1).min() > LEVEL:
            return [(np.eye(3), _odds(usual, USUAL_ODDS))]
        return [
            (np.eye(3), _odds(usual, ASKEW_ODDS)),
            (shape.canonical_frame, np.ones(len(UPRIGHTING))),
        ]


def _odds(favoured: list[Array], odds: float) -> Array:
    is_favoured = (UPRIGHTING[:, None] == np.stack(favoured)).all(axis=(2, 3)).any(axis=1)
    return np.where(is_favoured, odds, 1)
