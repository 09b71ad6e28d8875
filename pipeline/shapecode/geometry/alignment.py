"""Turn shapes of one category the same way, from their geometry alone."""

from typing import NamedTuple

import numpy as np

from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.neighbours import chamfer_table
from shapecode.support.types import Array

COMPARED_POINTS = 256
PEERS = 20
ROUNDS = 3
# A file's own axes are often right, and principal axes never exactly so.
PRINCIPAL_HANDICAP = 1.1
NODES = np.linspace(-1.5, 1.5, 4)  # in standard deviations
BLUR = 0.5
CELLS = len(NODES) ** 3
MIN_VARIANCE = 0.05 / CELLS


def align_category(clouds: Array, templates: Array) -> Array:
    """A rotation (3, 3) for each cloud (N, 3), which stands it as the templates stand.

    Each cloud starts in the pose most like a template, then is compared with its peers too, which
    resemble it more than any template does.
    """
    clouds, templates = standardised(clouds), standardised(templates)
    options = np.stack([pose_options(cloud) for cloud in clouds])
    handicap = np.repeat([1, PRINCIPAL_HANDICAP], len(AXIS_ROTATIONS))
    posed = clouds[:, None, :COMPARED_POINTS] @ options.swapaxes(2, 3)
    to_templates = np.stack([chamfer_table(poses, templates).min(axis=1) for poses in posed])
    choices = (handicap * to_templates).argmin(axis=1)
    for _ in range(ROUNDS if len(clouds) > 1 else 0):
        for index, poses in enumerate(posed):
            others = np.delete(posed[np.arange(len(clouds)), choices], index, axis=0)
            likest = chamfer_table(poses[[choices[index]]], others)[0].argsort()[:PEERS]
            # Not the nearest peer, as a few alike may share one wrong pose.
            to_peers = np.quantile(chamfer_table(poses, others[likest]), 0.3, axis=1)
            choices[index] = (handicap * (to_peers + to_templates[index] / 2)).argmin()
    return options[np.arange(len(clouds)), choices]


def most_typical(clouds: Array) -> Array:
    """The cloud that its peers can be turned to fit best, along its principal axes."""
    some = standardised(clouds[:PEERS])
    posed = np.stack(
        [one[:COMPARED_POINTS] @ pose_options(one)[len(AXIS_ROTATIONS) :].mT for one in some]
    )
    misfits = np.mean([chamfer_table(poses, posed[:, 0]).min(axis=0) for poses in posed], axis=0)
    return posed[misfits.argmin(), 0]


def standardised(clouds: Array) -> Array:
    """Clouds (B, N, 3), each centred and of deviation 1."""
    centred = clouds - clouds.mean(axis=1, keepdims=True)
    return centred / centred.std(axis=(1, 2), keepdims=True)


def pose_options(cloud: Array) -> Array:
    """Rotations (48, 3, 3): the axis-aligned ones, in its own and in its principal axes."""
    principal = np.linalg.svd(cloud, full_matrices=False)[2]
    return np.concatenate([AXIS_ROTATIONS, AXIS_ROTATIONS @ (principal * np.linalg.det(principal))])


class MassLayout(NamedTuple):
    mean: Array  # (CELLS,)
    precision: Array  # (CELLS, CELLS)

    @classmethod
    def of(cls, clouds: Array) -> "MassLayout":
        """From upright clouds (shapes, points, 3)."""
        layouts = _layouts(standardised(clouds))
        covariance = np.cov(layouts.T, ddof=min(1, len(clouds) - 1)) + MIN_VARIANCE * np.eye(CELLS)
        return cls(layouts.mean(axis=0), np.linalg.inv(covariance))

    def likest_pose(self, cloud: Array, allowed: Array | None = None) -> tuple[Array, float]:
        """The rotation, of those allowed, with the least Mahalanobis distance, and the distance."""
        (cloud,) = standardised(cloud[None])
        options = pose_options(cloud) if allowed is None else allowed
        offsets = _layouts(cloud @ options.swapaxes(1, 2)) - self.mean
        misfits = np.sqrt(((offsets @ self.precision) * offsets).sum(axis=1))
        misfits[len(AXIS_ROTATIONS) :] *= PRINCIPAL_HANDICAP
        return options[misfits.argmin()], float(misfits.min())


def _layouts(clouds: Array) -> Array:
    x, y, z = np.moveaxis(np.exp(-(((clouds[..., None] - NODES) / BLUR) ** 2) / 2), 2, 0)
    planes = (x[..., None] * y[..., None, :]).reshape(*x.shape[:2], -1)
    mass = (planes.mT @ z).reshape(len(clouds), CELLS)
    return np.sqrt(mass / mass.sum(axis=1, keepdims=True))
