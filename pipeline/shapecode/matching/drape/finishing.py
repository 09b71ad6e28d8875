"""From the best coarse fit to a fine one, and from that to every vertex."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from shapecode.matching.drape.cells import Cells
from shapecode.matching.drape.fitting import Fit, Pins, Stage, tighten
from shapecode.matching.drape.proxy import Proxy
from shapecode.matching.drape.rigidity import Cloth, best_turns
from shapecode.matching.drape.trials import Trial
from shapecode.support.types import Array

STAGES = [Stage(20, 0.05, 0.05), Stage(20, 0.2, 0.04), Stage(10, 1.0, 0.03)]
FACING = 0.02


def refine(trial: Trial, form: Proxy, pins: Array) -> Fit:
    bench = trial.bench
    points, turns = carried(bench.cloth.cells, trial.fit, bench.rest.points, bench.owners)
    held = Pins(pins[:, 0], form.cells.points[pins[:, 1]])
    pose = points, best_turns(turns)
    return tighten(Cloth(bench.rest), form.cells, pose, STAGES, bench.whole, held)


def draped_vertices(cloth: Proxy, share: float, fit: Fit) -> Array:
    """(V, 6): where each vertex of the cloth has gone, and how it faces there."""
    scale = share**0.5
    rest = cloth.cells.scaled(scale)
    points, turns = carried(rest, fit, scale * cloth.surface.vertices, cloth.owners)
    return np.hstack([points, FACING * np.einsum("nij,nj->ni", turns, _normals(cloth))])


def resting_vertices(form: Proxy) -> Array:
    return np.hstack([form.surface.vertices, FACING * _normals(form)])


def nearest_rows(ours: Array, theirs: Array) -> Array:
    return KDTree(theirs).query(ours)[1]


def carried(cells: Cells, fit: Fit, points: Array, owners: Array) -> tuple[Array, Array]:
    """Move points as the cells about them moved. Gives them and their blended turns."""
    blend = _blend(cells, points, owners)
    turns = (blend @ fit.turns.reshape(-1, 9)).reshape(-1, 3, 3)
    shifts = fit.points - np.einsum("nij,nj->ni", fit.turns, cells.points)
    return np.einsum("nij,nj->ni", turns, points) + blend @ shifts, turns


def _normals(proxy: Proxy) -> Array:
    """Those of cells, as a vertex's own is at the mercy of noise."""
    return _blend(proxy.cells, proxy.surface.vertices, proxy.owners) @ proxy.cells.normals


def _blend(cells: Cells, points: Array, owners: Array) -> csr_array:
    """Weights (points, cells) on each point's own cell and those that touch it."""
    links = cells.touching[owners].tocoo()
    squares = ((points[links.row] - cells.points[links.col]) ** 2).sum(axis=1)
    weights = np.exp(-2 * squares / cells.spacing**2) + 1e-12
    weights /= np.bincount(links.row, weights)[links.row]
    return csr_array((weights, links.coords), links.shape)
