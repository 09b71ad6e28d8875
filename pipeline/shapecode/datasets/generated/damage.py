"""Make a generated shape harder to recognise, since whole ones are all classified correctly."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from shapecode.datasets.generated.objects import Assembly

# At a damage of 1.
LOST_SHARE, LOG_STRETCH, TURN_DEGREES = 0.5, 0.7, 30
ON_SURFACE = 0.02


def damaged(shape: Assembly, damage: float, rng: Generator) -> Assembly:
    """Some parts are lost with their keypoints, and the rest is stretched and turned a little."""
    parts = list(dict.fromkeys(shape.face_parts))
    draws = rng.random(len(parts))
    kept = [
        part
        for part, draw in zip(parts, draws, strict=True)
        if draw >= min(damage * LOST_SHARE, draws.max())
    ]
    turn = Rotation.from_euler("y", damage * TURN_DEGREES * rng.uniform(-1, 1), degrees=True)
    warp = turn.as_matrix() * np.exp(damage * LOG_STRETCH * rng.uniform(-1, 1, 3))
    result, boxes, first_face = Assembly(), [], 0
    for vertices, faces in shape.solids:
        if (part := shape.face_parts[first_face]) in kept:
            result.add(part, (vertices @ warp.T, faces))
            boxes.append((vertices.min(axis=0) - ON_SURFACE, vertices.max(axis=0) + ON_SURFACE))
        first_face += len(faces)
    for name, point in shape.keypoints.items():
        if any((low <= point).all() and (point <= high).all() for low, high in boxes):
            result.mark(name, warp @ point)
    return result
