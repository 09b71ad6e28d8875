"""From a coarse fit to a fine one, and from that to every vertex."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from shapecode.matching.drape.bench import Bench, Trial
from shapecode.matching.drape.cells import Cells
from shapecode.matching.drape.closest import no_tolls
from shapecode.matching.drape.fitting import Fit, Stage, tighten
from shapecode.matching.drape.proxy import Proxy
from shapecode.matching.drape.rigidity import Cloth, Pose, best_turns, turned
from shapecode.support.types import Array

STAGES = [Stage(15, 0.1, 0.1), Stage(12, 0.2, 0.07), Stage(10, 0.5, 0.04)]
FACING = 0.02


def refine(trial: Trial) -> Fit:
    bench, form = trial.bench, trial.bench.fine_form
    points, turns = _carried(
        bench.cloth.cells, trial.fit.pose, bench.fine_cloth.points, bench.owners
    )
    cloth = Cloth(bench.fine_cloth, bench.pins[:, 0], form.points[bench.pins[:, 1]])
    pose = Pose(points, best_turns(turns))
    return tighten(cloth, form, pose, STAGES, bench.whole, no_tolls(len(form.points)))


def vertex_map(bench: Bench, fit: Fit, from_cloth: bool) -> tuple[Array, Array]:
    """Each vertex's closest on the other shape, and the offset from there to its exact place."""
    (cloth, form), scale = bench.proxies, bench.share**0.5
    points, turns = _carried(bench.fine_cloth, fit.pose, scale * cloth.vertices, cloth.owners)
    draped = np.hstack([points, FACING * turned(turns, _normals(cloth))])
    resting = np.hstack([form.vertices, FACING * _normals(form)])
    ours, theirs = (draped, resting) if from_cloth else (resting, draped)
    targets = KDTree(theirs).query(ours)[1]
    offsets = (ours - theirs[targets])[:, :3]
    if not from_cloth:
        offsets = turned(turns[targets].swapaxes(1, 2), offsets) / scale
    return targets, offsets / (form if from_cloth else cloth).scale


def _carried(cells: Cells, pose: Pose, points: Array, owners: Array) -> Pose:
    """Move points as the cells about them moved. Their turns are blends, not quite rotations."""
    blend = _blend(cells, points, owners)
    turns = (blend @ pose.turns.reshape(-1, 9)).reshape(-1, 3, 3)
    shifts = pose.points - turned(pose.turns, cells.points)
    return Pose(turned(turns, points) + blend @ shifts, turns)


def _normals(proxy: Proxy) -> Array:
    """Those of cells, as a vertex's own is at the mercy of noise."""
    return _blend(proxy.cells, proxy.vertices, proxy.owners) @ proxy.cells.normals


def _blend(cells: Cells, points: Array, owners: Array) -> csr_array:
    """Weights (points, cells) on each point's own cell and those that touch it."""
    links = cells.touching[owners].tocoo()
    squares = ((points[links.row] - cells.points[links.col]) ** 2).sum(axis=1)
    weights = np.exp(-2 * squares / cells.spacing**2) + 1e-12
    weights /= np.bincount(links.row, weights)[links.row]
    return csr_array((weights, links.coords), links.shape)
