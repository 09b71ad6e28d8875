"""Groups of copies. Signatures propose pairs, and laying one shape on the other decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.spatial import KDTree

from shapecode.collection import Collection
from shapecode.collection.rows import nearest_others
from shapecode.collection.surface_fit import SAME, Fit, SurfaceSamples, fit_shapes
from shapecode.embedders import Embedder
from shapecode.geometry.surface import pieces
from shapecode.shape import Shape
from shapecode.shape.loading import USUAL_FORMATS, Formats
from shapecode.shape.sources import Name, Source
from shapecode.shape.tasks import Job, Task
from shapecode.support.types import Array

FREQUENCIES = np.array([2, 4, 7, 11])
SLACK, CLOUD_SLACK = 0.06, 5  # the second is over the root of the number of points
CANDIDATES = 6  # for each shape
Group = dict[int, Fit]  # by position, each member's fit to the first


@dataclass(frozen=True, kw_only=True)
class Signature(Embedder):
    """A few numbers that copies share, whatever their pose and tessellation.

    They are the spreads along the principal axes, and Fourier moments of |x| and of √(xᵀCx).
    """

    read_as: Formats = USUAL_FORMATS
    notes_clutter: bool = True
    verb, jobs_per_worker, size = "measure", 100, 3 + 4 * len(FREQUENCIES)

    @property
    def formats(self) -> Formats:
        return self.read_as

    @property
    def record_type(self) -> np.dtype:
        """`slack` is how far a copy's code may lie."""
        return np.dtype([("code", "<f4", self.size), ("slack", "<f4")])

    def readings(self, shapes: list[Shape]) -> list[Shape]:
        return _whole(shapes)

    def embed_one(self, shape: Shape) -> Array:
        samples = SurfaceSamples(shape)
        variances, slack = samples.variances.clip(0), SLACK
        squares = np.square(samples.points @ samples.principal.T, dtype=np.float32)
        radii = np.sqrt(squares @ np.c_[np.ones(3), variances].astype(np.float32))
        phases = radii.T[:, None] * FREQUENCIES[:, None].astype(np.float32)
        waves = (wave(phases).mean(axis=2).ravel() for wave in (np.cos, np.sin))
        if samples.is_cloud:
            slack += CLOUD_SLACK / len(samples.points) ** 0.5
        return self.record(code=np.r_[3 * np.sqrt(variances), *waves], slack=slack)


@dataclass(frozen=True)
class _FitPair(Task):
    formats: Formats = USUAL_FORMATS
    verb, jobs_per_worker, notes_clutter = "compare", 20, False

    def readings(self, shapes: list[Shape]) -> list[Shape]:
        return _whole(shapes)

    def run(self, shapes: list[Shape], *arguments: object) -> bytes:
        *numbers, rotation = fit_shapes(*shapes)
        return np.r_[numbers, rotation.ravel()].tobytes()


def find_duplicates(collection: Collection, any_size: bool) -> list[Group]:
    """The groups of two or more. Where the collection has other codes, they propose pairs too."""
    signed, suggested = collection, np.empty((0, 2), int)
    positions = list(range(len(collection.names)))
    if not isinstance(collection.embedder, Signature):
        has_surface = collection.embedder.has_surface(collection.records)
        solid: dict[Name, Source] = {
            at: one for at, one in enumerate(collection.rows.sources) if one and has_surface[at]
        }
        signature = Signature(read_as=collection.embedder.formats, notes_clutter=False)
        signed = Collection(
            solid,
            signature,
            collection.keep_clutter,
            collection.refuse,
            collection.database,
        )
        positions = list(map(int, signed.names))
        if len(positions) > 1:
            neighbours = nearest_others(collection.embedder, collection.rows.take(positions), 1)[0]
            suggested = np.c_[np.arange(len(positions)), neighbours]
    groups = _Grouping(signed, any_size).groups(suggested)
    return sorted(({positions[at]: fit for at, fit in group.items()} for group in groups), key=min)


class _Grouping:
    def __init__(self, signed: Collection, any_size: bool) -> None:
        self.signed, self.any_size = signed, any_size
        self.codes, self.slacks = signed.codes, signed.records["slack"]
        self.fits: dict[tuple[int, int], Fit] = {}

    def groups(self, suggested: Array) -> Iterator[Group]:
        """A chain of small steps, as in an animation, may end far from where it starts."""
        # A mesh leads its group, since a cloud may fit two meshes that are not copies.
        chains = [
            sorted(chain, key=lambda at: self.slacks[at] > np.float32(SLACK))
            for chain in self._chains(suggested)
        ]
        while chains := [chain for chain in chains if len(chain) > 1]:
            self._measure([[first, other] for first, *others in chains for other in others])
            for chain in chains:
                first = chain.pop(0)
                if same := {at: self.fits[first, at] for at in chain if self._match(first, at)}:
                    chain[:] = [at for at in chain if at not in same]
                    yield {first: Fit(0, 1, True)} | same

    def _chains(self, suggested: Array) -> list[list[int]]:
        """Once copies are joined, the first stands for all, so a group can be of any size."""
        self._measure(self._plausible(suggested, 2).tolist())
        firsts = kinds = np.arange(len(self.codes))
        while len(firsts) > 1:
            ranks = range(1, min(CANDIDATES + 1, len(firsts)) + 1)
            near = firsts[KDTree(self.codes[firsts]).query(self.codes[firsts], ranks)[1]]
            # The nearest first, so that shapes which are joined by then are not fitted again.
            for others in near.T:
                pairs = np.c_[firsts, others][kinds[firsts] != kinds[others]]
                self._measure(self._plausible(pairs, 1).tolist())
                same = [pair for pair in self.fits if self._match(*pair)]
                kinds = pieces(len(self.codes), np.array(same, int).reshape(-1, 2))
            before, firsts = firsts, np.sort(np.unique(kinds, return_index=True)[1])
            if len(firsts) == len(before):
                break
        shared = np.flatnonzero(np.bincount(kinds) > 1)
        return [np.flatnonzero(kinds == kind).tolist() for kind in shared]

    def _plausible(self, pairs: Array, leniency: float) -> Array:
        first, second = (pairs := np.sort(pairs)).T
        apart = np.linalg.norm(self.codes[first] - self.codes[second], axis=1)
        return pairs[(first != second) & (apart <= leniency * self.slacks[pairs].max(axis=1))]

    def _match(self, first: int, second: int) -> bool:
        fit = self.fits[first, second]
        return fit.difference <= SAME if self.any_size else bool(fit.is_copy)

    def _measure(self, pairs: list[list[int]]) -> None:
        new = sorted({(first, second) for first, second in pairs} - self.fits.keys())
        sources = cast(list[Source], self.signed.rows.sources)
        jobs = [Job((sources[first], sources[second])) for first, second in new]
        results = self.signed.run(_FitPair(self.signed.embedder.formats), jobs)
        for pair, value in zip(new, results, strict=True):
            row = np.frombuffer(value or b"")
            self.fits[pair] = Fit(*row[:3].tolist(), row[3:].reshape(3, 3)) if value else Fit()  # type: ignore[call-arg]


def _whole(shapes: list[Shape]) -> list[Shape]:
    """Two files that differ by a base plate are not copies."""
    return [shape.whole or shape for shape in shapes]
