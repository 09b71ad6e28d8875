"""Stand an unaligned category upright, as generated shapes of its kind stand. No label is used."""

import numpy as np

from shapecode.datasets.annotated.shape import AnnotatedShape
from shapecode.datasets.generated import BUILDERS
from shapecode.datasets.generated.creatures import SPECIES
from shapecode.geometry.alignment import COMPARED_POINTS, align_category, most_typical
from shapecode.geometry.primitives import Part, join, lathe, rod
from shapecode.geometry.sampling import sample_surface

TEMPLATES, CELL = 6, 0.05


def uprighted(shapes: list[AnnotatedShape], kind: str | None) -> list[AnnotatedShape]:
    """With no `kind`, they are only turned alike."""
    rng, clouds = np.random.default_rng(0), np.stack([shape.points for shape in shapes])
    solids = [_template(kind, rng) for _ in range(TEMPLATES)] if kind else []
    templates = [
        sample_surface(vertices[faces], COMPARED_POINTS, rng)[0] for vertices, faces in solids
    ] or [most_typical(clouds)]
    rotations = align_category(clouds, np.stack(templates))
    return [shape.framed(rotation) for shape, rotation in zip(shapes, rotations, strict=True)]


def _template(kind: str, rng: np.random.Generator) -> Part:
    if kind in SPECIES:
        skeleton = SPECIES[kind](rng, CELL)
        vertices, faces, _ = skeleton.skin(CELL)
        return skeleton.pose(vertices, rng), faces
    if kind == "vase":
        radii = rng.uniform((0.1, 0.25, 0.2, 0.08, 0.1), (0.2, 0.4, 0.35, 0.15, 0.2))
        return lathe((0, 0, 0), (0, 1, 0), list(zip((0, 0.25, 0.5, 0.8, 1), radii, strict=True)))
    if kind == "bike":
        wheels = [rod((-0.02, 0, z), (0.02, 0, z), 0.16) for z in (-0.34, 0.34)]
        frame = rod((0, 0.15, -0.35), (0, 0.15, 0.2), rng.uniform(0.04, 0.1))
        steering = [
            rod((0, 0, 0.34), (0, 0.4, 0.2), 0.025),
            rod((-0.17, 0.4, 0.2), (0.17, 0.4, 0.2), 0.02),
        ]
        return join([*wheels, frame, *steering])
    return join(BUILDERS[kind](rng).solids)
