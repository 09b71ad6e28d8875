"""Try rough maps on coarse cells, where a fit takes a few hundredths of a second."""

from typing import NamedTuple

import numpy as np

from shapecode.matching.drape.chart import Chart, misfit, seen_from, unlikeness
from shapecode.matching.drape.fitting import Fit, Pins, Stage, lay, tighten
from shapecode.matching.drape.proxy import NODES, Proxy
from shapecode.matching.drape.rigidity import Cloth
from shapecode.support.types import Array

STAGES = [Stage(12, 0.1, 0.08), Stage(12, 0.4, 0.05)]
WINDOW = 0.15
STRAIN_WEIGHT = 0.05


class Trial(NamedTuple):
    cost: float
    fit: Fit
    bench: "Bench"
    anchors: Array


class Bench:
    """The cloth at one scale and the form, in cells of the same size."""

    def __init__(self, cloth: Proxy, form: Proxy, share: float, whole: bool, pins: Array) -> None:
        """`pins` are rows of (cloth's cell, form's cell)."""
        self.share, self.whole, self.count = share, whole, round(share * NODES)
        self.owners = cloth.nodes_of_cells(self.count)
        self.rest = cloth.cells.scaled(share**0.5)
        self.cloth = Cloth(self.rest.merged(self.owners))
        self.form = form.cells.merged(form.nodes_of_cells())
        self.charts = Chart.of(cloth, share**0.5), Chart.of(form)
        self.unlike = unlikeness(*self.charts)[: self.count]
        self.pinned = np.c_[self.owners[pins[:, 0]], form.nodes_of_cells()[pins[:, 1]]]
        self.pins = Pins(self.pinned[:, 0], self.form.points[self.pinned[:, 1]])
        among = self.charts[0].distances[: self.count, : self.count].astype(float)
        window = np.exp(-((among / WINDOW) ** 2))
        self.window = window / window.sum(axis=1, keepdims=True)

    def attempt(self, matches: Array, anchors: Array) -> Trial:
        """Fit from `matches`, rows of (cloth's node, form's node)."""
        ours, theirs = np.vstack([matches, np.repeat(self.pinned, 4, axis=0)]).T
        views = seen_from(self.charts[0], ours, self.count), seen_from(self.charts[1], theirs, NODES)
        targets = (misfit(*views) + self.unlike).argmin(axis=1)
        pose = lay(self.cloth, self.form.points[targets], self.form.normals[targets], self.window)
        fit = tighten(self.cloth, self.form, pose, STAGES, self.whole, self.pins)
        return Trial(self.cost(fit), fit, self, anchors)

    def cost(self, fit: Fit) -> float:
        cost = np.average(fit.gaps + STRAIN_WEIGHT * fit.strain, weights=self.cloth.cells.areas)
        if self.whole:
            cost += np.average(fit.bare, weights=self.form.areas)
        return float(cost)
