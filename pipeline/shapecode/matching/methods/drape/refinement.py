"""Improve a coarse fit: roll its limbs, adapt its rest shape, and carry it to every vertex.

Closest points cannot roll a limb far about its axis, so each is tried at several rolls. A limb that
is too long buckles, or strays onto the one beside it. The trunk still fits, and tells which tips
belong together. A rough map follows from those, and the rest shape is stretched as it says.
"""

from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from shapecode.geometry.arap import ArapSolver, Cells, Pose, kabsch_rotations, rotate, unit
from shapecode.matching.methods.drape.coarse_pair import ANCHORS, CoarsePair, Trial
from shapecode.matching.methods.drape.fitting import Fit, Stage, arap_icp, no_penalties
from shapecode.matching.methods.drape.proxy import NODES, Proxy
from shapecode.support.types import Array

ANGLES = np.radians([-50, 50, -110, 110])
LIMBS = 6
START, RAMP = 0.15, 0.2  # a roll begins this far from the core, and is complete this much further
ROLL_PULL = 0.02
TIP_RADIUS = 0.22  # a tip is the most remote node this near
TRUNK_SHARE, ROUND_TRIP, TRUNK_ANCHORS = 0.7, 0.08, 80
ANOTHER_TIP = 0.12
CORE_SHARE, LIMBS_APART = 0.55, 0.4
TIP_VOTES, SOFTENING = 3, 0.03
WINDOW, RIDGE = 0.15, 0.02
MOST_STRETCH = 2.5
SOUND, ROUNDS = 0.008, 2  # a fit that tears a smaller share of its links is left as it is
REPAIR_REACH, TORN = 0.15, 0.05  # the fit's own map is kept wherever less is torn within this reach
FINE_STAGES = [Stage(15, 0.1, 0.1), Stage(12, 0.2, 0.07), Stage(10, 0.5, 0.04)]
FACING = 0.02


def untwist(trial: Trial) -> Trial:
    """Roll all limbs together, then put together the best that each limb did."""
    pair, (points, rotations) = trial.pair, trial.fit.pose
    distances = pair.ours.distances[: LIMBS + 1, : pair.count]
    from_core, limbs = distances[0], distances[1:].argmin(axis=0)
    rolls = _axes(pair.solver, from_core) * ((from_core - START) / RAMP).clip(0, 1)[:, None]
    tried = [pair.fit_from(trial.fit.pose, trial.penalties)]
    for angle in ANGLES:
        rolled = rotations @ Rotation.from_rotvec(angle * rolls).as_matrix()
        tried.append(
            pair.fit_from(
                Pose(pair.solver.global_step(rolled, points, ROLL_PULL), rolled), trial.penalties
            )
        )
    best = np.argmin([np.bincount(limbs, each.fit.costs) for each in tried], axis=0)[limbs]
    poses = zip(*(each.fit.pose for each in tried), strict=True)
    pieced = Pose(*(np.stack(arrays)[best, np.arange(pair.count)] for arrays in poses))
    return min([*tried, pair.fit_from(pieced, trial.penalties)], key=lambda each: each.cost)


def _axes(solver: ArapSolver, from_core: Array) -> Array:
    """The way in which distance from the core rises, averaged round the limb."""
    rises = (from_core[solver.here] - from_core[solver.there])[:, None] * solver.edges
    gradients = np.column_stack([np.bincount(solver.here, column) for column in rises.T])
    return unit(solver.cells.touching @ unit(gradients))


def repair_tears(trial: Trial) -> Trial:
    """The trial, or one with a tailored moving shape if that tears less by enough."""
    for _ in range(ROUNDS if trial.pair.whole else 0):
        if trial.tears.mean() < SOUND:
            break
        targets, pair = map_by_tips(trial), trial.pair
        again = CoarsePair(adapt_rest_shape(trial, targets), pair.proxies[1], None, pair.pins)
        if (better := again.from_map(targets[:ANCHORS])).score >= trial.score:
            break
        trial = better
    return trial


def map_by_tips(trial: Trial) -> Array:
    """A rough map of nodes that keeps the fit's trunk, and takes each limb to its own."""
    ours, theirs = trial.pair.ours.distances, trial.pair.theirs.distances
    forward, remoteness = trial.fit.forward, ours.mean(axis=1)
    returns = ours[np.arange(NODES), trial.fit.backward[forward]] < ROUND_TRIP
    trunk = np.flatnonzero(returns & (remoteness < np.quantile(remoteness, TRUNK_SHARE)))
    if not len(trunk):
        return forward
    tips = limb_tips(ours), limb_tips(theirs)
    # Less their mean, a tip's distances to the trunk do not depend on its limb's length.
    a, b = ours[tips[0]][:, trunk], theirs[tips[1]][:, forward[trunk]]
    costs = (a[:, None] - b).std(axis=2).clip(max=ANOTHER_TIP)
    rows, columns = linear_sum_assignment(costs)
    alike, trunk = costs[rows, columns] < ANOTHER_TIP, trunk[:TRUNK_ANCHORS]
    here = _shares(ours, trunk, tips[0][rows[alike]])
    rough = (here @ _shares(theirs, forward[trunk], tips[1][columns[alike]]).T).argmax(axis=1)
    window = np.exp(-((ours / REPAIR_REACH) ** 2))
    return np.where(window @ trial.tears > TORN * window.sum(axis=1), rough, forward)


def adapt_rest_shape(trial: Trial, targets: Array) -> Proxy:
    """The trial's moving shape, stretched so that the map `targets` keeps its distances better."""
    pair, rest = trial.pair, trial.pair.solver.cells.points
    stretches = _stretches(rest, pair.ours.distances, pair.theirs.distances[targets][:, targets])
    pair.solver.reweight(np.zeros(NODES))
    pose = Pose(pair.solver.global_step(stretches, rest, 1e-4), stretches)
    moving = pair.proxies[0]
    points, matrices = skin_points(pair.solver.cells, pose, moving.cells.points, pair.node_of)
    vertices = skin_points(
        pair.solver.cells, pose, moving.vertices, pair.node_of[moving.cell_of]
    ).points
    return moving.reshaped(moving.cells.stretched(points, matrices), vertices)


def limb_tips(distances: Array) -> Array:
    """The nodes that are more remote than any near them, from distances (nodes, nodes)."""
    remoteness = distances.mean(axis=1)
    return np.flatnonzero(remoteness >= np.where(distances < TIP_RADIUS, remoteness, 0).max(axis=1))


def sidedness(trial: Trial) -> float:
    """Up to 1: how well the map keeps which of two limbs each part of the trunk is nearer to.

    It is the least correlation over all pairs of limbs, so one exchanged pair lowers it.
    """
    pair, forward = trial.pair, trial.fit.forward
    if not pair.whole:
        return 1.0
    ours, theirs = pair.ours.distances, pair.theirs.distances
    tips, remoteness = limb_tips(ours), ours.mean(axis=1)
    trunk = remoteness < np.quantile(remoteness, CORE_SHARE)
    here, there = ours[tips], theirs[forward[tips]][:, forward]
    first, second = np.nonzero(np.triu(np.minimum(here, there)[:, tips] > LIMBS_APART))
    a, b = ((one[first] - one[second])[:, trunk] for one in (here, there))
    a, b = (unit(one - one.mean(axis=1, keepdims=True)) for one in (a, b))
    return float((a * b).sum(axis=1).min(initial=1))


def _shares(distances: Array, trunk: Array, tips: Array) -> Array:
    """Unit rows (nodes, anchors): how much each node belongs to each anchor."""
    weights = (distances[:, np.r_[trunk, tips]] + SOFTENING) ** -3
    weights[:, len(trunk) :] *= TIP_VOTES
    return np.sqrt(weights / weights.sum(axis=1, keepdims=True))


def _stretches(points: Array, before: Array, after: Array) -> Array:
    """Symmetric S (nodes, 3, 3), with uᵀ S u = after / before for nearby pairs in direction u."""
    here, there = np.nonzero((before > 0) & (before < 2 * WINDOW))
    steps, spans = points[here] - points[there], before[here, there]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-12
    terms = (steps[:, :, None] * steps[:, None]).reshape(-1, 9)
    changes = (after[here, there] / spans).clip(1 / MOST_STRETCH, MOST_STRETCH) - 1
    weights = spans * np.exp(-((spans / WINDOW) ** 2))
    weights /= np.bincount(here, weights)[here]
    bounds = np.searchsorted(here, np.arange(len(points) + 1))
    weighted = weights[:, None] * terms
    sums = [weighted[a:b].T @ np.c_[terms[a:b], changes[a:b]] for a, b in pairwise(bounds)]
    normal, pulls = np.array(sums)[..., :9], np.array(sums)[..., 9]
    change = np.linalg.solve(normal + RIDGE * np.eye(9), pulls[..., None]).reshape(-1, 3, 3)
    scales, axes = np.linalg.eigh(np.eye(3) + change)
    return axes * scales.clip(1 / MOST_STRETCH, MOST_STRETCH)[:, None] @ axes.swapaxes(1, 2)


def refine(trial: Trial) -> Fit:
    """The trial's coarse fit, carried to the fine cells and fitted again there."""
    pair, fixed = trial.pair, trial.pair.fine_fixed
    points, rotations = skin_points(
        pair.solver.cells, trial.fit.pose, pair.fine_moving.points, pair.node_of
    )
    solver = ArapSolver(pair.fine_moving, pair.pins[:, 0], fixed.points[pair.pins[:, 1]])
    pose = Pose(points, kabsch_rotations(rotations))
    return arap_icp(solver, fixed, pose, FINE_STAGES, pair.whole, no_penalties(len(fixed.points)))


def vertex_map(pair: CoarsePair, fit: Fit, from_moving: bool) -> tuple[Array, Array]:
    """Each vertex's closest on the other shape, and the offset from there to its exact place."""
    (moving, fixed), scale = pair.proxies, pair.share**0.5
    points, rotations = skin_points(
        pair.fine_moving, fit.pose, scale * moving.vertices, moving.cell_of
    )
    deformed = np.hstack([points, FACING * rotate(rotations, _normals(moving))])
    resting = np.hstack([fixed.vertices, FACING * _normals(fixed)])
    ours, theirs = (deformed, resting) if from_moving else (resting, deformed)
    targets = KDTree(theirs).query(ours)[1]
    offsets = (ours - theirs[targets])[:, :3]
    if not from_moving:
        offsets = rotate(rotations[targets].swapaxes(1, 2), offsets) / scale
    return targets, offsets / (fixed if from_moving else moving).scale


def skin_points(cells: Cells, pose: Pose, points: Array, cell_of: Array) -> Pose:
    """Move points as the cells about them moved. Their matrices are blends of rotations."""
    blend = _blend(cells, points, cell_of)
    rotations = (blend @ pose.rotations.reshape(-1, 9)).reshape(-1, 3, 3)
    shifts = pose.points - rotate(pose.rotations, cells.points)
    return Pose(rotate(rotations, points) + blend @ shifts, rotations)


def _normals(proxy: Proxy) -> Array:
    """Those of cells, as a vertex's own is at the mercy of noise."""
    return _blend(proxy.cells, proxy.vertices, proxy.cell_of) @ proxy.cells.normals


def _blend(cells: Cells, points: Array, cell_of: Array) -> csr_array:
    """Weights (points, cells) on each point's own cell and those that touch it."""
    links = cells.touching[cell_of].tocoo()
    squares = ((points[links.row] - cells.points[links.col]) ** 2).sum(axis=1)
    weights = np.exp(-2 * squares / cells.spacing**2) + 1e-12
    weights /= np.bincount(links.row, weights)[links.row]
    return csr_array((weights, links.coords), links.shape)
