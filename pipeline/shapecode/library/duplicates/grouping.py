"""Groups of copies. Signatures propose pairs, and laying one shape on the other decides."""

from collections.abc import Iterator

import numpy as np

from shapecode.geometry.surface import pieces
from shapecode.library.computing import Work, computed
from shapecode.library.duplicates.fitting import SAME
from shapecode.library.duplicates.signature import SIZE, near_pairs
from shapecode.library.options import Options
from shapecode.library.sources import Job, Source
from shapecode.support.files import Refuse
from shapecode.support.types import Array

CANDIDATES = 6  # for each shape
COMPARING = Work(
    "compare", "difference 4", "shapecode.library.duplicates.fitting:measured", (), 20, tells=False
)
Pair = tuple[int, int]
Group = dict[int, float]  # by position, each member's difference from the first


class Copies:
    def __init__(self, sources: list[Source], options: Options, refuse: Refuse) -> None:
        self.sources, self.options, self.refuse = sources, options, refuse
        self.differences: dict[Pair, float] = {}

    def groups(self, signatures: list[bytes]) -> list[Group]:
        """Only those of two or more."""
        table = np.frombuffer(b"".join(signatures), "<f4").reshape(-1, SIZE)
        return sorted(self._split(self._linked(table)), key=min)

    def _linked(self, signatures: Array) -> list[list[int]]:
        """Once copies are joined, the first stands for all, so a group can be of any size."""
        firsts = kinds = np.arange(len(signatures))
        while len(firsts) > 1:
            self._measure(firsts[near_pairs(signatures[firsts], CANDIDATES)].tolist())
            same = [pair for pair, apart in self.differences.items() if apart <= SAME]
            kinds = pieces(len(signatures), np.array(same, int).reshape(-1, 2))
            before, firsts = firsts, np.sort(np.unique(kinds, return_index=True)[1])
            if len(firsts) == len(before):
                break
        shared = np.flatnonzero(np.bincount(kinds) > 1)
        return [np.flatnonzero(kinds == kind).tolist() for kind in shared]

    def _split(self, chains: list[list[int]]) -> Iterator[Group]:
        """A chain of small steps, as in an animation, may end far from where it starts."""
        while chains := [chain for chain in chains if len(chain) > 1]:
            self._measure([[first, other] for first, *others in chains for other in others])
            for first, *others in chains:
                found = {other: self.differences[first, other] for other in others}
                if same := {other: apart for other, apart in found.items() if apart <= SAME}:
                    yield {first: 0.0} | same
            chains = [
                [other for other in others if self.differences[first, other] > SAME]
                for first, *others in chains
            ]

    def _measure(self, pairs: list[list[int]]) -> None:
        new = sorted({(first, second) for first, second in pairs} - self.differences.keys())
        jobs = [Job((self.sources[first], self.sources[second])) for first, second in new]
        for pair, value in zip(
            new, computed(COMPARING, jobs, self.options, self.refuse), strict=True
        ):
            self.differences[pair] = (
                float(np.frombuffer(value)[0]) if value and np.frombuffer(value)[2] else np.inf
            )
