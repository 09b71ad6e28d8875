"""The five things to do with a trained model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shapecode.api.given import ShapeLike, as_given
from shapecode.api.meshes import PathLike
from shapecode.api.posing import (
    ROTATIONS,
    Pose,
    allowed_rotations,
    by_agreement,
    likely_poses,
    usual_axes,
)
from shapecode.api.segmenting import Segmentation, segment
from shapecode.api.untrained import FILE, Description, Untrained
from shapecode.geometry.frame import ANY, axes_of
from shapecode.library.labelling import Verdicts
from shapecode.library.options import READY, Options
from shapecode.library.pretrained.dino import DINO
from shapecode.library.records import Gallery
from shapecode.models.files import file_digest, read_header
from shapecode.models.ownership import could_encode, is_dense
from shapecode.representations import files, having
from shapecode.representations.given import MESH, Given
from shapecode.storage.codes import Codes
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.text import name_key
from shapecode.support.types import Array
from shapecode.training.frozen import FrozenModel
from shapecode.unicode.classification.classifier import SHARED, Classifier, load_classifiers
from shapecode.unicode.orientation.orienter import load_orienter
from shapecode.unicode.segmentation.point_code import Category, load_categories

MODEL, CLASSIFIER, PARTS = "model.safetensors", "classifier.safetensors", "parts.safetensors"


class Prediction(NamedTuple):
    label: str
    confidence: float
    probabilities: dict[str, float]
    up: str
    front: str


class Hit(NamedTuple):
    position: int  # in the collection
    distance: float


class Model:
    """A study's `model` folder.

    A mesh is read as every representation, and anything else as what it is. If `via` names one,
    that encoder alone decides. `up` and `front` are axes such as "z" or "-y"; those not given are
    worked out. Stray points, far specks and the floor under a scan are left out, unless
    `keep_clutter` is set. `weights` is a folder of pretrained models, in place of a download.
    """

    def __init__(
        self,
        folder: PathLike,
        device: str = "cpu",
        keep_clutter: bool = False,
        weights: PathLike | None = None,
    ) -> None:
        self._weights = weights
        self.folder, self.keep_clutter = Path(folder).expanduser(), keep_clutter
        if not (self.folder / MODEL).is_file():
            cause = "holds no model.safetensors; name a folder such as results/own/model"
            raise BadFileError(self.folder, cause)
        self._frozen = FrozenModel(self.folder / MODEL, device)
        self.rasters = self._frozen.model.rasters
        orienter = self.folder / "orienter.safetensors"
        self._orienter = load_orienter(orienter) if orienter.exists() else None
        self.representations: list[str] = list(self.rasters)
        self.code_size: int = self._frozen.model.code_size
        self.digest: str = self._frozen.digest

    def read(self, shape: ShapeLike) -> Given:
        """Read a shape once, for several of the calls below."""
        return as_given(shape, self.rasters, self.keep_clutter)

    def orient(
        self, shape: ShapeLike, up: str | None = None, front: str | None = None
    ) -> tuple[str, str]:
        """The shape's up and front axes."""
        return axes_of(self.pose(self.read(shape), up, front).rotation)

    def pose(self, given: Given, up: str | None, front: str | None) -> Pose:
        return self._poses(given, up, front)[0]

    @property
    def has_upright(self) -> bool:
        """False if the training shapes were in mixed poses."""
        return not (self._orienter and self._orienter.up == ANY)

    def usual_axes(self, up: str | None = None) -> tuple[str, str]:
        """The training files' up and front, or the usual front for another `up`."""
        return usual_axes(self._orienter, up)

    def encode_each(
        self,
        shape: ShapeLike,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> dict[str, Array]:
        """A code (code_size,) from each representation that the shape is read as."""
        given = self.read(shape)
        return self.codes_in(given, self.pose(given, up, front), via)

    def encode(
        self,
        shape: ShapeLike,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Array:
        """The shape's code (code_size,): the mean of `encode_each`."""
        return mean_code(self.encode_each(shape, via, up, front))

    def decode(self, code: Array, to: str) -> Array:
        """A raster in the frame: voxels (R, R, R), points (N, 3) or views (V, S, S)."""
        self.check_names(to)
        return self._frozen.decode(to, np.asarray(code, np.float32).reshape(1, self.code_size))[0]

    def translate(
        self,
        shape: ShapeLike,
        to: str,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Array:
        return self.decode(self.encode(shape, via, up, front), to)

    def classify(
        self,
        shape: ShapeLike,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
        guess: bool = False,
    ) -> Prediction:
        """Averaged over the likely poses, so that doubt about the pose lowers the confidence.

        The label is empty for a shape unlike all the training shapes, unless `guess` is set.
        """
        (head, classes), given = self._classifier, self.read(shape)
        poses, chances = self._poses(given, up, front), np.zeros(len(classes))
        for pose in poses:
            codes = np.stack(list(self.codes_in(given, pose, via).values()))
            chances += pose.weight * head.probabilities(codes).mean(axis=0)
        verdict = Verdicts(chances[None], np.ones(1), np.zeros(1, bool))
        trust = sum(pose.weight * pose.trust for pose in poses)
        if self.untrained and (both := self.untrained.judged(given, chances[None], classes, trust)):
            verdict = both._replace(chances=verdict.chances) if via else both
        by_class = dict(zip(classes, verdict.chances[0].tolist(), strict=True))
        label, confidence = verdict.labels(classes, guess)[0], float(verdict.confidences[0])
        return Prediction(label, confidence, by_class, *axes_of(poses[0].rotation))

    def describe(
        self, shapes: Iterable[ShapeLike], via: str | None = None, up: str | None = None
    ) -> Description:
        """A collection, encoded once for many searches."""
        side, codes, records = None if via else self.untrained, [], []
        for given in map(self.read, shapes):
            codes.append(self.encode(given, via, up))
            records += [side.record(given)] if side else []
        table = np.reshape(codes, (-1, self.code_size))
        return Description(table, np.concatenate(records) if records else None)

    def search(
        self,
        query: ShapeLike,
        collection: Iterable[ShapeLike] | Description | Array,
        count: int = 5,
        via: str | None = None,
        collection_via: str | None = None,
        up: str | None = None,
    ) -> list[Hit]:
        """The nearest first. Bare codes (N, code_size) are compared by the trained code alone."""
        if isinstance(collection, np.ndarray) and collection.shape[1:] == (self.code_size,):
            asked = Description(self.encode(query, via, up)[None])
            return next(self.nearest(asked, Description(collection), count))
        if not isinstance(collection, Description):
            collection = self.describe(collection, collection_via, up)
        return next(self.nearest(self.describe([query], via, up), collection, count))

    def nearest(self, asked: Description, known: Description, count: int) -> Iterator[list[Hit]]:
        gallery = None if known.records is None else Gallery(known.records)
        for at, code in enumerate(asked.codes):
            far = np.linalg.norm(known.codes - code, axis=1)
            if gallery and asked.records is not None and self.untrained:
                far = self.untrained.distances(asked.records[[at]], gallery, far)
            yield [Hit(int(row), float(far[row])) for row in far.argsort(kind="stable")[:count]]

    def segment(
        self,
        shape: ShapeLike,
        category: str | None = None,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Segmentation:
        """A part for each vertex or point. The category is worked out too, unless it is given."""
        given = self.read(shape)
        if not given.has_surface:
            to = having("surface", self.rasters, files)[0]
            given = as_given(self.translate(given, to), self.rasters, keep_clutter=True)
            via, up, front = None, "y", "z"
        allowed = ROTATIONS[allowed_rotations(up, front)] if up or front else None
        categories = self.categories_named(category)
        asked = len(categories) > 1 and self._orienter and (self.folder / CLASSIFIER).exists()
        return segment(
            given,
            categories,
            self.classify(given, via, up, front, guess=True).label if asked else None,
            allowed,
            lambda turn: mean_code(self.codes_in(given, Pose(turn), via)),
            Options(device="cpu").with_weights(self._weights),
        )

    def classes(self) -> list[str]:
        return self._classifier[1]

    @cached_property
    def _classifier(self) -> tuple[Classifier, list[str]]:
        heads, classes = load_classifiers(self._head(CLASSIFIER, "classes"))
        sizes = heads[SHARED].sizes if SHARED in heads else [0]
        trained_on = read_header(self.folder / MODEL).get("classes") or classes
        fits = (sizes[0], sizes[-1]) == (self.code_size, len(classes)) and classes == trained_on
        if not (fits and self._owns(CLASSIFIER, [heads[SHARED].centre.numpy()])):
            raise BadFileError(self.folder, "its classifier does not belong to its model")
        return heads[SHARED], classes

    @cached_property
    def untrained(self) -> Untrained | None:
        """None for a model from before release 0.4.0."""
        has = (self.folder / FILE).exists()
        return Untrained(self.folder, self.digest, self._weights) if has else None

    def check_untrained(self) -> None:
        if self.untrained and self.untrained.options.code == READY:
            DINO.prepare(self.untrained.options)

    def categories_named(self, name: str | None) -> dict[str, Category]:
        named = {
            key: one
            for key, one in self._categories.items()
            if name_key(key) == name_key(name or key)
        }
        if not named:
            raise ShapecodeError(
                f"the model has parts for {', '.join(self._categories)}, not {name!r}"
            )
        return named

    def check_names(self, *names: str | None) -> None:
        for name in names:
            if name is not None and name not in self.rasters:
                raise ShapecodeError(f"the model has {', '.join(self.rasters)}, not {name!r}")

    @cached_property
    def _categories(self) -> dict[str, Category]:
        categories = load_categories(self._head(PARTS, "part labels"))
        heads = [one.head for one in categories.values() if hasattr(one.head, "code_centre")]
        if not self._owns(PARTS, [head.code_centre.numpy() for head in heads]):
            raise BadFileError(self.folder, "its parts do not belong to its model")
        return categories

    def _owns(self, head: str, centres: list[Array]) -> bool:
        """`centres` are the means of the codes that a head was trained on."""
        if named := read_header(self.folder / head).get("model"):
            return bool(named == self.digest)
        if not is_dense(self._frozen.model) or any(
            centre.shape != (self.code_size,) for centre in centres
        ):
            return False
        return (
            could_encode(self._frozen.model, self.representations, np.stack(centres)) is not False
        )

    def made(self, codes: Codes, model_beside: Path) -> bool | None:
        """Whether these are this model's codes, or None if nothing can tell."""
        sizes = {means.shape[1] for means in codes.means.values()}
        if sizes != {self.code_size} or not set(codes.means) <= set(self.rasters):
            return False
        if codes.model:
            return codes.model == self.digest
        if not is_dense(self._frozen.model):
            return model_beside.is_file() and file_digest(model_beside) == self.digest
        verdicts = {
            could_encode(self._frozen.model, [name], means[np.isfinite(means).all(axis=1)])
            for name, means in codes.means.items()
        }
        if verdicts == {None} and model_beside.is_file():
            return file_digest(model_beside) == self.digest
        return False if False in verdicts else verdicts.pop()

    def _head(self, name: str, labels: str) -> Path:
        if not (path := self.folder / name).exists():
            raise ShapecodeError(
                f"{self.folder} has no {path.name}: it was trained without {labels}"
            )
        return path

    def _poses(self, given: Given, up: str | None, front: str | None) -> list[Pose]:
        poses = likely_poses(given, self._orienter, self.rasters, up, front)
        if given.kind != MESH or len(poses) == 1:
            return poses
        return by_agreement([one._replace(codes=self.codes_in(given, one, None)) for one in poses])

    def codes_in(self, given: Given, pose: Pose, via: str | None) -> dict[str, Array]:
        self.check_names(via)
        names = [via] if via else [given.kind] if given.kind in self.rasters else self.rasters
        if pose.codes:
            return {name: pose.codes[name] for name in names}
        rasters = given.rasterised(pose.rotation, {name: self.rasters[name] for name in names})
        return {
            name: self._frozen.encode(name, raster[None])[0] for name, raster in rasters.items()
        }


def mean_code(codes: dict[str, Array]) -> Array:
    return np.mean(list(codes.values()), axis=0)
