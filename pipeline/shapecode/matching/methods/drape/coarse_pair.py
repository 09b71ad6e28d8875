"""Try poses on coarse cells, where a fit takes a few hundredths of a second."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from shapecode.geometry.arap import ArapSolver, Pose
from shapecode.matching.methods.drape.fitting import Fit, Stage, arap_icp, fit_to_map, no_penalties
from shapecode.matching.methods.drape.proxy import NODES, Proxy
from shapecode.matching.methods.drape.search import (
    PIN_VOTES,
    SAMPLES,
    Intrinsic,
    anchor_coordinates,
    anchor_cost,
    descriptor_cost,
)
from shapecode.support.types import Array

STAGES = [Stage(12, 0.4, 0.12), Stage(12, 0.8, 0.08)]
WINDOW = 0.15
CURVATURE_ROUNDS = 2
PENALTY = 0.05  # on a pair's misfit, so that a foot does not jump to the foot beside it
PIN_COST = 0.2
ANCHORS = 200  # of a map that is started from again
TEAR, TEAR_COST = 0.1, 0.4  # neighbours that land this much farther apart have been torn
# Many tears, nearly all in one direction, are where limbs have fused. They are no fault.
FUSED, ONE_SIDED = 0.03, 6


class Trial(NamedTuple):
    fit: Fit
    pair: "CoarsePair"
    penalties: Array

    @property
    def cost(self) -> float:
        return self.fit.cost + self.pair.landmark_cost(self.fit)

    @property
    def tears(self) -> Array:
        """For each moving node, the share of its links that the map tears, either way."""
        pair, (_, forward, backward, _) = self.pair, self.fit
        ours, theirs = pair.ours.distances, pair.theirs.distances
        if pair.whole and len({proxy.surface.handles for proxy in pair.proxies}) > 1:
            return np.zeros(NODES)  # even the true map must tear
        a, b = pair.solver.here, pair.solver.there
        torn = np.bincount(a, theirs[forward[a], forward[b]] > ours[a, b] + TEAR) / np.bincount(a)
        if not pair.whole:
            return torn
        x, y = pair.fixed.near
        apart = (ours[backward[x], backward[y]] > theirs[x, y] + TEAR) / np.bincount(x)[x]
        joined = np.bincount(backward[x], apart, NODES)
        fewer, more = sorted([torn.mean(), joined.mean()])
        fused = more > max(ONE_SIDED * fewer, FUSED)
        return np.zeros_like(torn) if fused else (torn + joined) / 2

    @property
    def score(self) -> float:
        """A limb that lies on the wrong one can fit well, but it tears the map."""
        return self.cost + TEAR_COST * float(self.tears.mean())

    def bends(self, shape: Proxy) -> bool:
        """Whether this shape is the moving shape, tailored or not."""
        return self.pair.proxies[0].shape is shape.shape


class CoarsePair:
    """The moving shape at one scale and the fixed shape, in cells of the same size."""

    def __init__(self, moving: Proxy, fixed: Proxy, share: float | None, pins: Array) -> None:
        """A part has `share` of the whole's area. `pins` are rows of (moving, fixed) cells."""
        self.proxies, self.pins, self.whole = (moving, fixed), pins, share is None
        self.share = share or 1.0
        self.count = max(round(self.share * NODES), SAMPLES)
        self.node_of, nodes = moving.nodes_of_cells(self.count), fixed.nodes_of_cells()
        self.pinned = np.c_[self.node_of[pins[:, 0]], nodes[pins[:, 1]]]
        self.fine_moving, self.fine_fixed = moving.cells.scaled(self.share**0.5), fixed.cells
        self.fixed = fixed.cells.merged(nodes)
        places = self.fixed.points[self.pinned[:, 1]]
        self.solver = ArapSolver(self.fine_moving.merged(self.node_of), self.pinned[:, 0], places)
        self.ours, self.theirs = Intrinsic.of(moving, self.share**0.5), Intrinsic.of(fixed)
        self._unary = descriptor_cost(self.ours, self.theirs)[: self.count]
        among = self.ours.distances[: self.count, : self.count].astype(float)
        window = np.exp(-((among / WINDOW) ** 2))
        self._window = window / window.sum(axis=1, keepdims=True)

    @cached_property
    def curvatures(self) -> tuple[Array, Array]:
        """Of both shapes' fine cells. A part's are smaller, so more of them span the distance."""
        rounds = round(CURVATURE_ROUNDS / self.share)
        return self.fine_moving.curvatures(rounds), self.fine_fixed.curvatures(CURVATURE_ROUNDS)

    def from_map(self, targets: Array) -> Trial:
        """`targets` holds the fixed shape's node for each of the moving shape's first few."""
        matches = np.c_[np.arange(len(targets)), targets]
        ours, theirs = np.vstack([matches, np.repeat(self.pinned, PIN_VOTES, axis=0)]).T
        views = (
            anchor_coordinates(self.ours, ours, self.count),
            anchor_coordinates(self.theirs, theirs, NODES),
        )
        costs = anchor_cost(*views) + self._unary
        best = costs.argmin(axis=1)
        pose = fit_to_map(
            self.solver, self.fixed.points[best], self.fixed.normals[best], self._window
        )
        return self.fit_from(pose, PENALTY * (costs - costs.min(axis=1, keepdims=True)))

    def from_pose(self, pose: Pose) -> Trial:
        """For a pose with torn seams, on a fixed shape whose distances cannot be trusted."""
        self.solver.reweight(np.zeros(self.count))
        points = self.solver.global_step(pose.rotations, pose.points, STAGES[0].pull)
        return self.fit_from(Pose(points, pose.rotations), no_penalties(NODES))

    def fit_from(self, pose: Pose, penalties: Array) -> Trial:
        penalties = penalties.astype(np.float32, copy=False)
        return Trial(
            arap_icp(self.solver, self.fixed, pose, STAGES, self.whole, penalties),
            self,
            penalties,
        )

    def landmark_cost(self, fit: Fit) -> float:
        """The cost of obeying a landmark at its own cell, but not round it."""
        ours, theirs = self.pinned.T
        here = self.ours.distances[ours, : self.count]
        gaps = abs(here - self.theirs.distances[theirs][:, fit.forward])
        return PIN_COST * float((self._window[ours] * gaps).sum()) / max(len(ours), 1)
