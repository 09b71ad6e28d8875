"""Whether two shapes are mirror images, as a left and a right bone are.

Bending alone cannot tell: a twisted bone fits its mirror image about as well as one pose fits
another. So the mirrored source must fit better with almost no bending, and neither shape may be
symmetric itself.
"""

import numpy as np
from scipy.spatial import KDTree

from shapecode.geometry.arap import unit
from shapecode.matching.methods.drape.coarse_pair import CoarsePair
from shapecode.matching.methods.drape.fitting import Fit
from shapecode.matching.methods.drape.proxy import Proxy
from shapecode.matching.methods.drape.refinement import limb_tips, refine
from shapecode.matching.methods.drape.rigid import rigid_fit
from shapecode.matching.methods.drape.search import Intrinsic
from shapecode.matching.methods.drape.selection import (
    rigid_trial,
    select_best,
    whole_trials,
)
from shapecode.matching.settings import DrapeSettings

NO_PINS = np.empty((0, 2), int)
BETTER = 0.85  # the mirrored fit's cost, as a share of the direct one's
ASYMMETRY = 0.0035  # the least mean gap between a shape and its mirror image
THIN = 0.43  # a limb's tip has less surface near it, as a share of a plane's
APART, FAR_APART = 0.4, 0.8  # with four limbs, or fewer; a tooth's roots are closer together
FACING, SOUND_COST = 0.02, 0.08


def are_mirror_images(source: Proxy, target: Proxy, direct: Fit) -> bool:
    """`direct` is the best fit of the two as they are, on fine cells."""
    mirror, theirs = source.mirrored(), target.nodes
    if rigid_fit(mirror.nodes, theirs).gap >= rigid_fit(source.nodes, theirs).gap:
        return False
    mirrored = refine(rigid_trial(CoarsePair(mirror, target, None, NO_PINS)))
    return mirrored.cost < BETTER * direct.cost and not any(map(is_symmetric, (source, target)))


def is_symmetric(shape: Proxy) -> bool:
    """Whether it is its own mirror image, as it stands or as a body in another pose."""
    return asymmetry(shape) < ASYMMETRY or swaps_limbs(shape)


def asymmetry(shape: Proxy) -> float:
    """The mean gap along the normals between it and its mirror image, laid on it rigidly."""
    mirror, cells = shape.mirrored(), shape.cells
    points, rotations = rigid_fit(mirror.nodes, shape.nodes).pose
    moved = (mirror.cells.points - mirror.nodes.points[0]) @ rotations[0].T + points[0]
    facing = np.c_[moved, FACING * mirror.cells.normals @ rotations[0].T]
    nearest = KDTree(np.c_[cells.points, FACING * cells.normals]).query(facing)[1]
    return float(
        np.abs(((moved - cells.points[nearest]) * unit(cells.normals[nearest])).sum(axis=1)).mean()
    )


def swaps_limbs(shape: Proxy) -> bool:
    """Whether it bends onto its mirror image with pairs of thin limbs changing places."""
    nodes = Intrinsic.of(shape)
    tips = limb_tips(nodes.distances)
    if len(thin := tips[nodes.descriptors[tips, -1] < THIN]) < 2:
        return False
    mirror = shape.mirrored()
    trials = whole_trials(mirror, shape, NO_PINS, DrapeSettings(pieced_starts=0))
    trial = select_best(trials, mirror, shape, finalists=2).trial
    moves = nodes.distances[thin, trial.fit.forward[thin]]
    return trial.cost < SOUND_COST and (moves > (APART if len(thin) >= 4 else FAR_APART)).sum() >= 2
