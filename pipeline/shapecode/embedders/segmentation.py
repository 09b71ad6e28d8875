"""Part labels for every vertex or point of a given shape."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapecode.datasets.annotated.shape import POINTS, sampled
from shapecode.embedders.lifting import lift_image_features
from shapecode.embedders.model_folder import ModelFolder
from shapecode.embedders.trained import Trained
from shapecode.geometry.downsampling import thinned
from shapecode.geometry.frame import axes_of, framed
from shapecode.geometry.local_features import local_features
from shapecode.shape import MeshShape, Shape
from shapecode.shape.pose import UPRIGHTING, Pose, allowed_rotations
from shapecode.support.errors import ShapecodeError
from shapecode.support.text import name_key
from shapecode.support.types import Array
from shapecode.training.point_code import Category

VOTERS = 3
LABEL_DISCOUNT = 0.75
MIN_POINTS = 64
NO_PART = -1
VERTICES_AT_ONCE = 2**17


class Segmentation(NamedTuple):
    category: str
    parts: list[str]
    labels: Array  # for each vertex, an index into `parts`, or NO_PART if it was left out
    confidence: Array
    vertices: Array  # as given; for voxels, those of their surface
    faces: Array | None
    up: str
    front: str


class CategoryPose(NamedTuple):
    """A `PoseFinder` that turns a shape's mass to where the category's shapes have theirs."""

    category: Category
    allowed: Array | None = None  # rotations (R, 3, 3); by default, also along principal axes

    def poses(self, shape: Shape) -> list[Pose]:
        return [Pose(self.fit(_points_of(shape))[0])]

    def fit(self, points: Array) -> tuple[Array, float]:
        """The best rotation (3, 3) for points (N, 3), and their distance from the category."""
        return self.category.layout.likest_pose(points, self.allowed)


def categories_named(folder: ModelFolder, name: str | None) -> dict[str, Category]:
    """The one with that name, or all."""
    every = folder.categories
    if not (named := {k: one for k, one in every.items() if name_key(k) == name_key(name or k)}):
        raise ShapecodeError(f"the model has parts for {', '.join(every)}, not {name!r}")
    return named


def segment(shape: Shape, embedder: Trained, category: str | None) -> Segmentation:
    """The category and pose are those in which the shape is most like the training shapes.

    The classifier's label only tips the balance, as it may know nothing like this shape.
    """
    folder, up, front, points = embedder.folder, embedder.up, embedder.front, _points_of(shape)
    allowed = UPRIGHTING[allowed_rotations(up, front)] if up or front else None
    categories = categories_named(folder, category)
    fits = {name: CategoryPose(one, allowed).fit(points) for name, one in categories.items()}
    misfits = {name: misfit for name, (_, misfit) in fits.items()}
    if len(categories) > 1 and folder.axes and folder.classes:
        classes, predict, _ = embedder.labeller()
        (label,) = predict(embedder.embed([shape])).labels(classes, guess=True)
        misfits |= {
            k: v * LABEL_DISCOUNT for k, v in misfits.items() if name_key(k) == name_key(label)
        }
    name = min(misfits, key=misfits.__getitem__)
    rotation, (head, parts, _) = fits[name][0], categories[name]
    outline, faces = shape.cloud, None
    if outline is None:
        outline = shape.vertices[np.unique(shape.surface.faces)]
        faces = (shape.uncut if isinstance(shape, MeshShape) else shape.surface).faces
    local = local_features(framed(points, outline, rotation))
    if head.image_size:
        local = local.with_image_embeddings(
            points, lift_image_features(shape.surface, points, embedder.backend)
        )
    code = np.mean(list(embedder.codes_in(shape, rotation).values()), axis=0)
    labels, confidence = _voted(shape.vertices, shape.kept, points, head.probabilities(local, code))
    return Segmentation(name, parts, labels, confidence, shape.vertices, faces, *axes_of(rotation))


def _points_of(shape: Shape) -> Array:
    if shape.cloud is None:
        return sampled(shape.surface)[0]
    if len(shape.cloud) < MIN_POINTS:
        raise shape.refusal(f"parts cannot be told on fewer than {MIN_POINTS} points")
    return thinned(shape.cloud, min(POINTS, len(shape.cloud)))


def _voted(
    vertices: Array, kept: Array | None, cloud: Array, probabilities: Array
) -> tuple[Array, Array]:
    """Each vertex's part and confidence, from its nearest points' probabilities (N, parts)."""
    labels, confidence = np.full(len(vertices), NO_PART), np.zeros(len(vertices))
    tree, rows = KDTree(cloud), np.arange(len(vertices)) if kept is None else np.flatnonzero(kept)
    for some in np.array_split(rows, len(rows) // VERTICES_AT_ONCE + 1):
        distances, near = tree.query(vertices[some], VOTERS)
        weights = 1 / (distances + 1e-9 * np.ptp(cloud, axis=0).max())
        votes = np.einsum(
            "vn,vnp->vp", weights / weights.sum(axis=1, keepdims=True), probabilities[near]
        )
        labels[some], confidence[some] = votes.argmax(axis=1), votes.max(axis=1)
    return labels, confidence
