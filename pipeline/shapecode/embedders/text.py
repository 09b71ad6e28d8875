"""An embedder whose records can be compared with English phrases, by SigLIP."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from shapecode.embedders import Embedder, Index
from shapecode.embedders.backend import Backend
from shapecode.embedders.features import embed_pictures, up_scores
from shapecode.embedders.labelling import Labeller, Predictions
from shapecode.embedders.normalised import Normalised, normalise
from shapecode.embedders.rendering import OBLIQUE, WAYS_UP, render, render_all_round
from shapecode.embedders.transformers import dino, siglip
from shapecode.embedders.untrained import Geometric, Pretrained
from shapecode.embedders.upright import upright_features
from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.frame import AXES
from shapecode.metrics.classification import softmax
from shapecode.shape import PictureShape, Shape
from shapecode.storage.codes import Codes
from shapecode.support.errors import ShapecodeError
from shapecode.support.parallel import one_thread
from shapecode.support.text import name_key
from shapecode.support.types import Array

MOST_PICTURES, SURE = 6, 0.9
WIDTH, MOST_CLASSES = 768, 1000
PROMPTS = ("a 3d model of {}", "a grey 3d render of {}", "a photo of {}")
LONGEST = 50  # word pieces, which leaves room for a prompt
SCALE = 117.3  # SigLIP's own, from cosines to logits
FAMILIAR_COSINE = 0.08


@dataclass(frozen=True, kw_only=True)
class TextImage(Embedder):
    """A record holds the shape's pictures in the poses in which it may be upright."""

    up: str | None = None
    backend: Backend = field(default_factory=Backend)
    verb, jobs_per_worker, size = "look", 3, WIDTH
    second_reading_penalty = 1.0  # all its distances lie near √2

    @property
    def record_type(self) -> np.dtype:
        return np.dtype([("embeddings", "<f2", (MOST_PICTURES, WIDTH))])

    def embed_one(self, shape: Shape) -> Array:
        if isinstance(shape, PictureShape):
            from shapecode.embedders.photos import drawn_like_shapes  # slow to load

            step = -(-len(shape.pictures) // MOST_PICTURES)
            pictures = drawn_like_shapes(shape, siglip.SIDE, self.backend)[::step]
        else:
            surface = normalise(shape)
            up = shape.up_unless(self.up)
            turns = _about(surface, up) if up else _likeliest(surface, self.backend)
            pictures = [
                render(surface, OBLIQUE @ turn @ surface.axes, siglip.SIDE) for turn in turns
            ]
        views = [siglip.embed_picture(picture, self.backend) for picture in pictures]
        return self.record(embeddings=np.resize(views, (MOST_PICTURES, WIDTH)))

    def embed_phrases(self, phrases: list[str]) -> Array:
        """Records (phrases,), each of one view."""
        plain = [" ".join(re.sub(r"[_\-/]", " ", phrase).split()) for phrase in phrases]
        for phrase in plain:
            siglip.check_words(phrase, LONGEST, self.backend)
        records = np.zeros(len(plain), [("embeddings", "<f4", (1, WIDTH))])
        for record, phrase in zip(records["embeddings"], plain, strict=True):
            named = phrase if re.match("(a|an|the) ", phrase.lower()) else f"a {phrase}"
            with one_thread():
                record += sum(siglip.embed_text(one.format(named), self.backend) for one in PROMPTS)
            record /= np.linalg.norm(record)
        return records

    def codes(self, records: Array) -> Array:
        return records["embeddings"].astype(np.float32).mean(axis=1)

    def index(self, gallery: Array) -> Index:
        """By the best view, as some show only a shape's back or its side."""
        views = gallery["embeddings"].astype(np.float32)

        def distances(queries: Array) -> Array:
            cosines = np.tensordot(queries["embeddings"].astype(np.float32), views, (2, 2))
            return np.sqrt((2 - 2 * cosines.max(axis=(1, 3))).clip(0))

        return distances

    def labeller_for(self, classes: Iterable[str]) -> Labeller:
        """For the classes' names, as a list or with commas between them."""
        given = re.split("[,;\n]", classes) if isinstance(classes, str) else classes
        names = {name_key(name): name.strip() for name in reversed(list(given)) if name.strip()}
        if not 0 < len(names) <= MOST_CLASSES:
            raise ShapecodeError(
                f"give from 1 to {MOST_CLASSES:,} class names, with commas between"
            )
        phrases = self.embed_phrases(list(names.values()))

        def predict(records: Array) -> Predictions:
            logits = SCALE * (1 - self.distances(records, phrases) ** 2 / 2)
            in_distribution = 1 / (1 + np.exp(SCALE * FAMILIAR_COSINE - logits.max(axis=1)))
            return Predictions(softmax(logits), in_distribution, np.zeros(len(records), bool))

        return Labeller(list(names.values()), predict, phrases)

    def from_store(self, stored: Codes, path: Path) -> Array:
        raise ShapecodeError("stored codes know no words; name the shapes' files")

    @property
    def depends_on(self) -> object:
        return [self.up, Geometric().depends_on]

    @property
    def most_workers(self) -> int:
        return Pretrained(backend=self.backend).most_workers

    def prepared(self, jobs: int) -> Self:
        siglip.VISION_TOWER.prepare(self.backend)
        return replace(self, backend=Pretrained(backend=self.backend).prepared(jobs).backend)


def _likeliest(surface: Normalised, backend: Backend) -> Array:
    """Two sides each of the two likeliest ways up, and of a third if those leave doubt."""
    probabilities = softmax(
        up_scores(
            embed_pictures(render_all_round(surface, dino.SIDE), backend), upright_features(surface)
        )
    )
    order = np.argsort(-probabilities)
    ways = order[: 2 if probabilities[order[:2]].sum() > SURE else 3]
    return WAYS_UP.reshape(6, 2, 3, 3)[ways].reshape(-1, 3, 3)


def _about(surface: Normalised, up: str) -> Array:
    turn = WAYS_UP[(WAYS_UP[:, 1] @ surface.axes @ AXES[up]).argmax()]
    return np.stack([camera_axes(azimuth, 0) @ turn for azimuth in (0, 90, 180, 270)])
