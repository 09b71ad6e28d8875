"""What a trained model does with one shape at a time."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from shapecode.collection import Collection, Hit
from shapecode.collection.rows import Rows
from shapecode.embedders.backend import Backend
from shapecode.embedders.model_folder import ModelFolder
from shapecode.embedders.segmentation import Segmentation, segment
from shapecode.embedders.trained import Trained, model_embedder
from shapecode.geometry.frame import axes_of
from shapecode.representations.shapes import with_surface
from shapecode.shape import Shape
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.shape.sources import Name, Source
from shapecode.support.errors import ShapecodeError
from shapecode.support.notes import tell_left_out
from shapecode.support.types import Array


class Prediction(NamedTuple):
    label: str
    confidence: float
    probabilities: dict[str, float]
    up: str
    front: str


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
        self.files, self.keep_clutter = ModelFolder(folder, device), keep_clutter
        self._backend = Backend(device="cpu").with_weights(weights)
        _ = self.files.frozen, self.files.orienter  # so that a damaged one is refused here
        self.folder, self.rasters = self.files.path, self.files.rasters
        self.representations = list(self.rasters)
        self.code_size, self.digest = self.files.code_size, self.files.digest

    def embedder(
        self,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
        blended: bool = False,
    ) -> Trained:
        """For a `Collection`. If `blended`, a code that needs no training has its say too."""
        return model_embedder(self.files, self._backend, via, up, front, blended)

    def read(self, shape: ShapeLike) -> Shape:
        """Read a shape once, for several of the calls below. Says on stderr what was left out."""
        if isinstance(shape, Shape):
            return shape
        best = self.embedder().readings([self._load(shape)])[0]
        tell_left_out(best.path, best.left_out)
        return best

    def orient(
        self, shape: ShapeLike, up: str | None = None, front: str | None = None
    ) -> tuple[str, str]:
        """The shape's up and front axes."""
        return axes_of(self.embedder(None, up, front).posed_codes(self.read(shape))[0][0].rotation)

    def encode_each(
        self,
        shape: ShapeLike,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> dict[str, Array]:
        """A code (code_size,) from each representation that the shape is read as."""
        return self.embedder(via, up, front).posed_codes(self.read(shape))[0][1]

    def encode(
        self,
        shape: ShapeLike,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Array:
        """The shape's code (code_size,): the mean of `encode_each`."""
        return np.mean(list(self.encode_each(shape, via, up, front).values()), axis=0)

    def decode(self, code: Array, to: str) -> Array:
        """A raster in the frame: voxels (R, R, R), points (N, 3) or views (V, S, S)."""
        self.files.check_names(to, decoded=True)
        codes = np.array(code, np.float32).reshape(1, self.code_size)
        return self.files.frozen.decode(to, codes)[0]

    def translate(
        self,
        shape: ShapeLike,
        to: str,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Array:
        """`decode` of `encode`."""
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
        embedder = self.embedder(via, up, front, blended=True)
        classes, predict, _ = embedder.labeller()
        found = predict(records := embedder.embed([self.read(shape)]))
        by_class = dict(zip(classes, found.probabilities[0].tolist(), strict=True))
        label, confidence = found.labels(classes, guess)[0], float(found.confidences[0])
        return Prediction(label, confidence, by_class, *embedder.axes(records)[0])

    def describe(
        self, shapes: Iterable[ShapeLike], via: str | None = None, up: str | None = None
    ) -> Collection:
        """Shapes that are encoded once for many searches. Each is named by its position."""
        sources: dict[Name, Source] = {
            at: os.fspath(one) if isinstance(one, str | os.PathLike) else self._load(one)
            for at, one in enumerate(shapes)
        }
        return Collection(sources, self.embedder(via, up, blended=not via), self.keep_clutter)

    def search(
        self,
        query: ShapeLike,
        collection: Iterable[ShapeLike] | Collection | Array,
        count: int = 5,
        via: str | None = None,
        collection_via: str | None = None,
        up: str | None = None,
    ) -> list[Hit]:
        """The nearest first. Bare codes (N, code_size) are compared by the trained code alone."""
        is_bare = isinstance(collection, np.ndarray) and collection.shape[1:] == (self.code_size,)
        embedder = self.embedder(via, up, blended=not (via or is_bare))
        if is_bare:
            collection = Collection(Rows.of(embedder.from_codes(np.asarray(collection))), embedder)
        elif not isinstance(collection, Collection):
            collection = self.describe(collection, collection_via, up)
        elif collection_via:
            raise ShapecodeError("collection_via has no effect on shapes that are encoded already")
        return collection.search(Collection(self._load(query), embedder), count)[0]

    def segment(
        self,
        shape: ShapeLike,
        category: str | None = None,
        via: str | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> Segmentation:
        """A part for each vertex or point. The category is worked out too, unless it is given."""
        shape = self.read(shape)
        if not shape.has_surface:
            decoded = self.translate(shape, with_surface(self.rasters)[0])
            shape = load(decoded, keep_clutter=True, formats=self.embedder().formats)
            via, up, front = None, "y", "z"
        kind = type(self.embedder(blended=True))
        return segment(shape, kind(self.files, up, front, self._backend, via=via), category)

    def classes(self) -> list[str]:
        """The names of those that it was trained on."""
        _ = self.files.classifier
        return self.files.classes

    def _load(self, shape: ShapeLike) -> Shape:
        return load(shape, self.keep_clutter, self.embedder().formats)
