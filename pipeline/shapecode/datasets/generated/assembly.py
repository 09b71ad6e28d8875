"""A shape put together from named parts, with named keypoints on it."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from shapecode.geometry.primitives import Part, join
from shapecode.io.writing import write_off

MIRROR = np.array([-1, 1, 1])


class Assembly:
    """Y is up and the front faces +Z, so the shape's own left is +X."""

    def __init__(self) -> None:
        self.solids: list[Part] = []
        self.face_parts: list[str] = []
        self.keypoints: dict[str, list[float]] = {}

    def add(self, part: str, solid: Part) -> None:
        self.solids.append(solid)
        self.face_parts += [part] * len(solid[1])

    def add_pair(self, part: str, left: Part) -> None:
        self.add(part, left)
        self.add(part, (left[0] * MIRROR, left[1][:, ::-1]))

    def mark(self, name: str, point: ArrayLike) -> None:
        self.keypoints[name] = np.asarray(point, float).tolist()

    def mark_pair(self, name: str, left: ArrayLike) -> None:
        self.mark(f"left {name}", left)
        self.mark(f"right {name}", MIRROR * left)

    def write(self, path: Path) -> None:
        """An OFF file, and beside it a JSON file of each face's part and of the keypoints."""
        write_off(path, *join(self.solids))
        labels = {"face_parts": self.face_parts, "keypoints": self.keypoints}
        path.with_suffix(".json").write_text(json.dumps(labels))
