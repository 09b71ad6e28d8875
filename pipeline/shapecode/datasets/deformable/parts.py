"""Which part of a body each vertex belongs to, judged from named landmarks."""

import re

import numpy as np

from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import Surface
from shapecode.support.types import Array

BODY = "body"
TIP_REACH = 0.2  # times √area: about a head's length on an adult
# The first match decides. "mouse" and "nect" are the benchmark's own spellings.
NAMES = {
    "tail": r"\btail\b",
    BODY: r"\b(neck|nect|junction)\b",
    "hand": r"\bfinger\b",
    "foot": r"\b(toe|heel)\b|\btip of .*\bleg\b",
    "head": r"\b(head|nose|eye|ear|mouth|mouse)\b",
}


def part_named(landmark: str) -> str:
    """The body part that a landmark of this name lies on."""
    found = (part for part, pattern in NAMES.items() if re.search(pattern, landmark, re.IGNORECASE))
    return next(found, BODY)


def nearest_parts(mesh: Mesh, landmarks: Array, parts: Array, reach: float = np.inf) -> Array:
    """The part of each vertex's nearest landmark, or the body beyond `reach` times √area."""
    surface = Surface.of(mesh)
    graph = Graph.with_shortcuts(surface.vertices, surface.faces)
    distances = graph.distances(surface.from_file[landmarks])
    nearest = np.where(distances.min(axis=0) < reach, parts[distances.argmin(axis=0)], BODY)
    return nearest[surface.from_file]


def parts_near_tips(mesh: Mesh, tips: dict[str, list[int]]) -> Array:
    """For sets with no landmarks of their own, from a few vertices at the tips of each part."""
    parts = np.array([part for part, vertices in tips.items() for _ in vertices])
    return nearest_parts(mesh, np.concatenate(list(tips.values())), parts, TIP_REACH)
