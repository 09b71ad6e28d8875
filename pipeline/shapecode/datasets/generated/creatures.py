"""Two- and four-legged creatures of random build, grown around bones and posed by them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from scipy.special import softmax
from skimage.measure import marching_cubes

from shapecode.support.types import Array

FILLET = 0.006  # how softly bones merge
SKIN_BLEND = 0.015  # how far a joint's bend spreads
SIDES = {"left": 1, "right": -1}
FINEST_CELL_WITHOUT_FINGERS = 0.0125


@dataclass(frozen=True)
class Bone:
    parent: int | None
    start: Array
    end: Array
    radii: tuple[float, float]
    swing: Array  # the most it turns about x, y and z, in radians

    def distance(self, points: Array, thinnest: float = 0) -> Array:
        axis = self.end - self.start
        along = ((points - self.start) @ axis / (axis @ axis)).clip(0, 1)
        radius = np.maximum(np.interp(along, (0, 1), self.radii), thinnest)
        return np.linalg.norm(points - self.start - along[..., None] * axis, axis=-1) - radius


@dataclass
class Skeleton:
    """Y is up and the front faces +Z. Left limbs are built at +X, then mirrored."""

    bones: list[Bone] = field(default_factory=list)
    landmarks: list[tuple[str, Array]] = field(default_factory=list)

    def grow(
        self,
        parent: int | None,
        step: ArrayLike,
        radii: tuple[float, float],
        swing: ArrayLike = 0,
        offset: ArrayLike = 0,
    ) -> int:
        """Add a bone that starts at `offset` from its parent's end."""
        start = np.add(np.zeros(3) if parent is None else self.bones[parent].end, offset)
        self.bones.append(
            Bone(parent, start, np.add(start, step), radii, np.broadcast_to(swing, 3))
        )
        return len(self.bones) - 1

    def mark(self, name: str, bone: int, direction: ArrayLike) -> None:
        """A landmark on the skin around the bone's end."""
        outward = np.divide(direction, np.linalg.norm(np.asarray(direction)))
        self.landmarks.append((name, self.bones[bone].end + self.bones[bone].radii[1] * outward))

    def skin(self, cell: float) -> tuple[Array, Array, Array]:
        """The resting body's vertices and triangles, and the vertex of each landmark."""
        ends = np.array([end for bone in self.bones for end in (bone.start, bone.end)])
        margin = max(max(bone.radii) for bone in self.bones) + 3 * cell
        low = ends.min(axis=0) - margin
        density = np.full(((ends.max(axis=0) + margin - low) / cell).astype(int) + 2, 1e-9)
        for bone in self.bones:
            reach = max(bone.radii) + 2 * cell + 4 * FILLET
            first = (np.minimum(bone.start, bone.end) - reach - low) / cell
            last = (np.maximum(bone.start, bone.end) + reach - low) / cell + 1
            spans = np.clip([first, last], 0, density.shape).astype(int).T
            window = tuple(slice(*span) for span in spans)
            points = low + cell * np.moveaxis(np.mgrid[window], 0, -1)
            density[window] += np.exp(-bone.distance(points, thinnest=0.8 * cell) / FILLET)
        vertices, faces, _, _ = marching_cubes(-np.log(density), 0, allow_degenerate=False)
        vertices = low + cell * vertices.astype(float)
        return vertices, faces, KDTree(vertices).query([point for _, point in self.landmarks])[1]

    def pose(self, vertices: Array, rng: np.random.Generator) -> Array:
        """Linear blend skinning, with every joint turned at random."""
        distances = np.stack([bone.distance(vertices) for bone in self.bones])
        weights = softmax(-distances / SKIN_BLEND, axis=0)
        motions: list[tuple[Rotation, Array]] = []
        posed = np.zeros_like(vertices)
        for bone, weight in zip(self.bones, weights, strict=True):
            at_rest = Rotation.identity(), np.zeros(3)
            carried, shift = at_rest if bone.parent is None else motions[bone.parent]
            turn = carried * Rotation.from_rotvec(rng.uniform(-bone.swing, bone.swing))
            motions.append((turn, carried.apply(bone.start) + shift - turn.apply(bone.start)))
            posed += weight[:, None] * (turn.apply(vertices) + motions[-1][1])
        return posed


def biped(rng: Generator, cell: float) -> Skeleton:
    """A random two-legged body, to be meshed in cells of side `cell`."""
    body = Skeleton()
    girth, limb, arm, leg, skull = rng.uniform(
        (0.9, 0.85, 0.85, 0.65, 0.9), (1.45, 1.35, 1.25, 1.1, 1.3)
    )
    toes, hand, wrist = rng.uniform((0.11, 0.08, 0.02), (0.18, 0.11, 0.028))
    belly = body.grow(None, (0, 0.2, 0), (0.125 * girth, 0.115 * girth))
    chest = body.grow(belly, (0, 0.22, 0), (0.115 * girth, 0.125 * girth), (0.4, 0.4, 0.25))
    neck = body.grow(chest, (0, 0.11 + 0.1 * girth, 0.01), (0.06, rng.uniform(0.045, 0.065)), 0.25)
    head = body.grow(
        neck, (0, 0.08 * skull, 0), (0.07 * skull, 0.085 * skull), 0.4, (0, 0.01, 0.02)
    )
    body.mark("top of head", head, (0, 1, 0))
    body.mark("tip of nose", head, (0, -0.4, 1))
    for facing in (1, -1):
        body.mark("waist", belly, (0, 0, facing))
        body.mark("neck", chest, (0, 2, facing))
    for side, x in SIDES.items():
        collar = body.grow(chest, (x * (0.08 + 0.1 * girth), 0.05, 0), (0.09, 0.06 * limb))
        upper = body.grow(collar, (x * 0.27 * arm, -0.08, 0), (0.055 * limb, 0.04 * limb), 0.8)
        lower = body.grow(upper, (x * 0.25 * arm, -0.04, 0), (0.042 * limb, wrist), (0.3, 1.1, 0.7))
        if cell < FINEST_CELL_WITHOUT_FINGERS:
            tip = _fingers(body, lower, x, hand)
        else:
            tip = body.grow(lower, (x * 1.6 * hand, 0, 0), (wrist + 0.008, 0.018), 0.4)
        hip = (x * (0.04 + 0.05 * girth), -0.24, 0)
        thigh = body.grow(
            belly, (x * 0.07, -0.42 * leg, 0), (0.085 * limb, 0.052 * limb), (0.9, 0.2, 0.3), hip
        )
        shin = body.grow(
            thigh, (x * 0.02, -0.41 * leg, -0.02), (0.056 * limb, 0.034 * limb), (0.9, 0, 0)
        )
        foot = body.grow(
            shin, (x * 0.02, -0.02, toes + 0.03), (0.043, 0.028), 0.3, (0, -0.03, -0.03)
        )
        body.mark(f"{side} shoulder", collar, (0, 1, 0))
        body.mark(f"{side} elbow", upper, (0, 0, -1))
        body.mark(f"{side} middle finger", tip, (x, 0, 0))
        body.mark(f"{side} knee", thigh, (0, 0, 1))
        body.mark(f"{side} heel", shin, (0, -1, -1))
        body.mark(f"{side} toe", foot, (0, 0, 1))
    return body


def _fingers(body: Skeleton, forearm: int, x: int, length: float) -> int:
    """A flat palm with fingers. Returns the middle one."""
    fingers = []
    for fan, share in ((-1.5, 0.7), (-0.5, 0.9), (0.5, 1), (1.5, 0.85)):
        palm = body.grow(forearm, (x * length, 0, 0.027 * fan), (0.012, 0.011))
        step = share * length * np.array([x, 0, 0.28 * fan])
        fingers.append(body.grow(palm, step, (0.009, 0.007)))
    body.grow(forearm, (x * 0.05, 0, 0.1), (0.014, 0.009))
    return fingers[2]


def quadruped(rng: Generator, cell: float) -> Skeleton:
    """A random four-legged body, to be meshed in cells of side `cell`."""
    body = Skeleton()
    girth, limb, leg, back = rng.uniform((0.11, 0.7, 0.4, 0.55), (0.2, 1.3, 0.7, 0.8))
    neck_length, skull, snout = rng.uniform((0.18, 0.065, 0.06), (0.45, 0.11, 0.24))
    rump = body.grow(None, (0, 0, 0.02), (0.9 * girth, 0.9 * girth))
    belly = body.grow(rump, (0, 0, back / 2), (0.9 * girth, 0.95 * girth), 0.15)
    chest = body.grow(belly, (0, 0, back / 2), (0.95 * girth, girth), 0.3)
    neck = body.grow(
        chest, (0, 0.7 * neck_length, 0.1 + 0.6 * neck_length), (0.75 * girth, 0.8 * skull), 0.45
    )
    head = body.grow(neck, (0, -0.01, 0.04), (skull, skull), 0.4)
    muzzle = body.grow(
        head, (0, -0.4 * snout, snout + 0.02), (0.7 * skull, rng.uniform(0.03, 0.05))
    )
    body.mark("tip of nose", muzzle, (0, -0.4, 1))
    body.mark("top of head", head, (0, 1, 0))
    body.mark("neck", chest, (0, 1, 0.5))
    body.mark("center of body (upper side)", belly, (0, 1, 0))
    body.mark("center of body (bottom side)", belly, (0, -1, 0))
    joint, thickness = rng.uniform((0.1, 0.016), (0.27, 0.05))
    tail, root = rump, (0, 0.5 * girth, -0.75 * girth)
    for taper in (1, 0.9, 0.75):
        radii = (thickness * taper, thickness * (taper - 0.12))
        tail = body.grow(tail, (0, 0, -joint), radii, 0.5, root if tail == rump else 0)
    body.mark("tip of tail", tail, (0, 0, -1))
    ear, paw = rng.uniform((0.02, 0.02), (0.1, 0.08))
    for side, x in SIDES.items():
        body.grow(
            neck, (x * 0.3 * ear, ear, 0), (0.025, 0.012), 0, (x * 0.6 * skull, 0.7 * skull, 0)
        )
        for end, spine, bulk, reach in (("front", chest, 0.055, 1), ("back", rump, 0.075, 1.15)):
            socket, step = (x * (0.03 + 0.45 * girth), -0.3 * girth, 0), reach * leg / 2
            upper = body.grow(
                spine,
                (x * 0.02, -step - 0.3 * girth, 0),
                (bulk * limb + 0.015, 0.036 * limb),
                (0.7, 0.1, 0.15),
                socket,
            )
            lower = body.grow(upper, (0, -step, 0), (0.032 * limb, 0.022 * limb), (0.8, 0, 0))
            foot = body.grow(lower, (0, -0.02, paw), (0.026 * limb, 0.03 * limb), (0.4, 0, 0))
            body.mark(f"{side} {end} knee", upper, (0, 0, 1))
            body.mark(f"tip of {side} {end} leg", foot, (0, -1, 1))
    return body


SPECIES = {"biped": biped, "quadruped": quadruped}
