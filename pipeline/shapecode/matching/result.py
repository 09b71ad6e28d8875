"""What a matcher gives."""

from typing import NamedTuple

import numpy as np

from shapecode.support.types import Array

DOUBTFUL = 0.85  # a map with less confidence is reported as a likely failure
SUSPECT_DISTORTION = 0.2
NO_PAIRS = np.empty((0, 2), int)


class Match(NamedTuple):
    """All indices are vertices of the meshes as they were given. Only `dense` is required."""

    dense: Array  # (V,): a target for every source vertex
    sparse: Array = NO_PAIRS  # (N, 2): evenly spread rows of (source, target)
    anchors: Array = NO_PAIRS  # (A, 2): the few that the method settled first
    distortion: float = np.nan  # of the sparse matches, as a share of their mean distance
    confidence: float | None = None  # from 0 to 1
    vertex_confidence: Array | None = None  # (V,)
    offsets: Array | None = None  # (V, 3): from each target vertex to the exact place, in √area
    part: str = "neither"  # which shape was taken for a part of the other
    misfit: float | None = None  # lower for a better map of the same pair
    mirrored: bool = False  # the shapes are mirror images, so the map is wrong

    @property
    def warning(self) -> str | None:
        if self.mirrored:
            return (
                "the shapes seem to be mirror images, such as a left and a right bone, so the map "
                "is wrong; reflect one, or use `register`, which does"
            )
        if self.confidence is not None and self.confidence < DOUBTFUL:
            return (
                f"the match may have failed (confidence {self.confidence:.2f}): the shapes fit "
                f"badly, or about as well another way{self._where}"
            )
        if self.confidence is None and self.distortion > SUSPECT_DISTORTION:
            return f"the map distorts distances by {self.distortion:.0%}, so it is probably wrong"
        return None

    @property
    def _where(self) -> str:
        if self.vertex_confidence is None:
            return ""
        share, worst = (self.vertex_confidence < 0.5).mean(), self.vertex_confidence.argmin()
        return f"; {share:.0%} of the source's vertices are in doubt, vertex {worst} the most"
