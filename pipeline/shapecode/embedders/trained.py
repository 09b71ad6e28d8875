"""The embedders of a trained model: its code alone, and blended with one that needs no training."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from shapecode.embedders import Embedder, Index, descriptor_type
from shapecode.embedders.backend import Backend
from shapecode.embedders.blending import StoredBlend, blend_probabilities
from shapecode.embedders.labelling import Labeller, Predictions
from shapecode.embedders.model_folder import BLEND_FILE, CLASSIFIER_FILE, MODEL_FILE, ModelFolder
from shapecode.embedders.untrained import GEOMETRIC, GPU_WORKERS, Geometric, untrained_embedder
from shapecode.geometry.frame import ANY, axes_of
from shapecode.metrics.classification import softmax
from shapecode.representations import file_modules, path_of
from shapecode.representations.shapes import formats_of, likeliest_kind, rasterise_shape
from shapecode.shape import MeshShape, Shape
from shapecode.shape.loading import Formats
from shapecode.shape.pose import Pose, PoseFinder, StatedAxes, allowed_rotations, usual_axes
from shapecode.storage.codes import Codes, UntrainedCodes
from shapecode.storage.weights import file_digest, trusting_header
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.notes import tell
from shapecode.support.parallel import core_count
from shapecode.support.text import counted
from shapecode.support.types import Array
from shapecode.training.settings import GRID, NetworkSettings, encoder_path, networks_path

DISAGREEMENT_POWER = 4
PosedCodes = tuple[Pose, dict[str, Array]]  # by representation, the code (code_size,) in that pose


@dataclass(frozen=True)
class Trained(Embedder):
    """A mesh is read as every representation, and anything else as what it is, unless `via` is set.

    `up` and `front` are the shapes' axes. Those that are not given are worked out.
    """

    folder: ModelFolder
    up: str | None = None
    front: str | None = None
    backend: Backend = field(default_factory=lambda: Backend(device="cpu"))
    jobs_per_worker = 40

    def __post_init__(self) -> None:
        if not isinstance(self.folder, ModelFolder):  # a path will do
            object.__setattr__(self, "folder", ModelFolder(self.folder))
        allowed_rotations(self.up, self.front)
        self.folder.check_names(self.via)

    @property
    def size(self) -> int:
        return self.folder.code_size

    @property
    def record_type(self) -> np.dtype:
        """`codes` has a row for each representation. `probabilities` is averaged over poses."""
        codes = "codes", "<f4", (len(self.folder.inputs), self.size)
        classes = "probabilities", "<f8", (len(self.folder.classes),)
        return np.dtype([codes, classes, ("trust", "<f8"), ("upright", "<f4", (3, 3))])

    def embed_one(self, shape: Shape) -> Array:
        posed = self.posed_codes(shape)
        (best, codes), missing = posed[0], np.full(self.size, np.nan)
        probabilities = np.zeros(len(self.folder.classes))
        for pose, each in posed if self.folder.classes else []:
            by_code = self.folder.classifier.probabilities(np.stack(list(each.values())))
            probabilities += pose.weight * by_code.mean(axis=0)
        return self.record(
            codes=[codes.get(name, missing) for name in self.folder.inputs],
            probabilities=probabilities,
            trust=sum(pose.weight * pose.trust for pose, _ in posed),
            upright=best.rotation if shape.has_surface else np.nan,
        )

    def posed_codes(self, shape: Shape) -> list[PosedCodes]:
        """The shape's codes in each of its likely poses, the likeliest first."""
        poses = self._pose_finder(shape).poses(shape) if shape.has_surface else [Pose(np.eye(3))]
        if len(poses) == 1 or not isinstance(shape, MeshShape):
            return [(pose, self.codes_in(shape, pose.rotation)) for pose in poses]
        # The encoders learned to agree on upright shapes, and on no others.
        each = [replace(self, via=None).codes_in(shape, pose.rotation) for pose in poses]
        spreads = np.array([np.var(list(codes.values()), axis=0).sum() for codes in each])
        priors = np.log([pose.weight for pose in poses])
        weights = softmax(priors - DISAGREEMENT_POWER * np.log(spreads + 1e-12))
        each = [self.codes_in(shape, pose.rotation) for pose in poses] if self.via else each
        order = np.argsort(-weights, kind="stable")
        return [(poses[at]._replace(weight=weights[at]), each[at]) for at in order]

    def codes_in(self, shape: Shape, rotation: Array) -> dict[str, Array]:
        """By representation, the code (code_size,) of the shape as `rotation` (3, 3) turns it."""
        rasters, inputs = self.folder.rasters, self.folder.inputs
        if (only := self.via or likeliest_kind(shape, inputs)) in inputs:
            rasters = {only: inputs[only]}
        made = rasterise_shape(shape, rotation, rasters)
        return {name: self.folder.frozen.encode(name, one[None])[0] for name, one in made.items()}

    def readings(self, shapes: list[Shape]) -> list[Shape]:
        """The one that is more like the training shapes comes first."""
        both = super().readings(shapes)
        stored = self.folder.stored_blend if len(both) > 1 else None
        if not (stored and len(stored.support.records)):
            return both
        untrained = untrained_embedder(stored.code, self.backend)
        cut, whole = untrained.distances(untrained.embed(both), stored.support.records).min(axis=1)
        return both[::-1] if self.second_reading_penalty * whole < cut else both

    def codes(self, records: Array) -> Array:
        """The mean over the representations that each shape was read as."""
        each = records["codes"]
        has, sums = np.isfinite(each[..., :1]), np.zeros((len(each), self.size), np.float32)
        for row in np.flatnonzero(has.any(axis=0)):
            np.add(sums, each[:, row], out=sums, where=bool(has[:, row].all()) or has[:, row])
        return sums / has.sum(axis=1, dtype=np.float32)

    def has_surface(self, records: Array) -> Array:
        return np.isfinite(records["upright"][:, 0, 0])

    def from_codes(self, codes: Array) -> Array:
        """Records (N,) that hold just these codes (N, size)."""
        records = np.full(len(codes), np.nan, self.record_type)
        records["codes"][:, 0] = codes
        return records

    def axes(self, records: Array) -> list[tuple[str, str]]:
        """The up and front that each shape was taken to have."""
        return [axes_of(np.where(np.isnan(one), np.eye(3), one)) for one in records["upright"]]

    def unusual_axes(self, rotation: Array) -> str | None:
        """A note on a pose (3, 3) that was worked out, and is not what the training files had."""
        if np.isnan(rotation).any() or self.folder.axes == (ANY, ANY):
            return None
        usual = (self.up, self.front) if self.front else usual_axes(self.folder.axes, self.up)
        up, front = axes_of(rotation)
        return None if (up, front) == usual else f"taken as up {up}, front {front}"

    def tables(self, records: Array) -> dict[str, Array]:
        each = zip(self.folder.inputs, records["codes"].swapaxes(0, 1), strict=True)
        return {name: codes for name, codes in each if np.isfinite(codes[:, 0]).any()}

    def labeller(self) -> Labeller:
        """For the classes that it was trained on."""
        self.folder.require(CLASSIFIER_FILE, "classes")
        return Labeller(self.folder.classes, self._predict)

    def to_store(self, records: Array, ids: Array, labels: Array, splits: Array) -> Codes:
        return Codes(ids, labels, splits, self.tables(records), self.folder.digest)

    def from_store(self, stored: Codes, path: Path) -> Array:
        beside = path.with_name(MODEL_FILE)
        maker = stored.model or (beside.is_file() and file_digest(beside))
        fits = all(
            n in self.folder.inputs and t.shape[1] == self.size for n, t in stored.means.items()
        )
        if maker != self.folder.digest or not fits:
            unnamed = "" if stored.model else ", or name none and do not lie beside this one's file"
            raise BadFileError(
                path, f"these codes are another model's{unnamed}; encode the shapes again"
            )
        records = np.full(len(stored.ids), np.nan, self.record_type)
        for row, name in enumerate(self.folder.inputs):
            if self.via in (None, name):
                records["codes"][:, row] = stored.means.get(name, np.nan)
        return records

    def usable_rows(self, records: Array, path: Path) -> Array:
        has_code = np.isfinite(records["codes"][..., 0]).any(axis=1)
        if self.via and not has_code.any():
            raise BadFileError(path, f"holds no codes from {self.via}")
        if not has_code.all():
            tell(
                path,
                f"{counted(int((~has_code).sum()), 'shape')} in it had no code from {self.via}",
            )
        return has_code

    @cached_property
    def formats(self) -> Formats:
        return formats_of(self.folder.rasters)

    @property
    def depends_on(self) -> object:
        return [super().depends_on, Geometric().depends_on]

    @property
    def loaded_by_name(self) -> list[str]:
        with trusting_header(self.folder.path / MODEL_FILE):
            names, model = self.folder.rasters, NetworkSettings(**self.folder.header["model"])
        networks = (path(name, model) for name in names for path in (encoder_path, networks_path))
        rasters = (path_of(name, "raster") for name in self.folder.inputs)
        more = (path_of(name, GRID) for name in self.folder.inputs.keys() - names)
        return [*networks, *rasters, *more, *file_modules(self.folder.inputs)]

    @property
    def most_workers(self) -> int:
        return min(core_count(), GPU_WORKERS) if self.folder.device == "cuda" else core_count()

    def prepared(self, jobs: int) -> Self:
        if self.folder.device == "cpu" and self.backend.for_jobs(jobs).device == "cuda":
            return replace(self, folder=ModelFolder(self.folder.path, "cuda")).prepared(jobs)
        # A fault in the model is then told once, and not for each shape.
        _ = self.folder.frozen, self.folder.orienter, self.folder.classes and self.folder.classifier
        return self

    def _predict(self, records: Array) -> Predictions:
        if np.isnan(records["probabilities"]).any():
            raise ShapecodeError("a model cannot classify stored codes; name the shapes' files")
        count = len(records)
        return Predictions(records["probabilities"], np.ones(count), np.zeros(count, bool))

    def _pose_finder(self, shape: Shape) -> PoseFinder:
        from shapecode.training.orienter import LearnedPose

        orienter = self.folder.orienter
        up = self.up if orienter and orienter.up == ANY else shape.up_unless(self.up, self.front)
        if up and (orienter is None or (self.front and orienter.up != ANY)):
            return StatedAxes(up, self.front)
        if orienter is None:
            raise ShapecodeError(
                "this model has no orienter.safetensors, so it cannot work out which way is up; "
                "give the up axis, or run the workflow again"
            )
        return LearnedPose(orienter, self.folder.rasters, up, self.front)


@dataclass(frozen=True)
class Blended(Trained):
    """Beside an untrained code, the trained one gets the weight that held-out labels gave it."""

    jobs_per_worker = 16

    @property
    def record_type(self) -> np.dtype:
        return np.dtype([*super().record_type.descr, ("untrained", self._untrained.record_type)])

    def embed_one(self, shape: Shape) -> Array:
        record = super().embed_one(shape)
        if shape.has_surface or self._untrained.name != GEOMETRIC:
            record["untrained"] = self._untrained.embed_one(shape)
        return record

    def index(self, gallery: Array) -> Index:
        trained = super().index(gallery)
        if not _has_untrained(gallery).any():
            return trained
        untrained, blend = self._untrained.index(gallery["untrained"]), self._stored.blend

        def distances(queries: Array) -> Array:
            if "untrained" not in (queries.dtype.names or ()):
                return trained(queries)
            trust, known = np.zeros((len(queries), 1)), _has_untrained(queries)
            if blend.search and known.any():
                trust[known, 0] = self._familiarity(queries["untrained"][known].tobytes())
            return blend.distances(untrained(queries["untrained"]), trained(queries), trust)

        return distances

    def descriptors(self, records: Array) -> Array:
        """Both codes side by side, weighed as in search."""
        trained = super().descriptors(records)
        if not _has_untrained(records).all():
            return trained
        weight, untrained = self._stored.blend.search, records["untrained"]
        codes = np.c_[weight**0.5 * trained["code"], (1 - weight) ** 0.5 * untrained["code"]]
        table = np.full(len(codes), np.nan, descriptor_type(codes.shape[1], "<f4"))
        table["code"], table["spectrum"] = codes, untrained["spectrum"]
        return table

    def to_store(self, records: Array, ids: Array, labels: Array, splits: Array) -> Codes:
        untrained = UntrainedCodes(self._untrained.stored_name, records["untrained"].copy())
        return replace(super().to_store(records, ids, labels, splits), untrained=untrained)

    def from_store(self, stored: Codes, path: Path) -> Array:
        records = super().from_store(stored, path)
        if stored.untrained and stored.untrained.name == self._untrained.stored_name:
            records["untrained"] = stored.untrained.records
        else:
            advice = "so only they are compared; `shapecode encode` stores more"
            tell(path, f"holds only trained codes, {advice}")
        return records

    def prepared(self, jobs: int) -> Self:
        backend = getattr(self._untrained.prepared(jobs), "backend", self.backend)
        # A copy lacks what this one has kept, which cannot be sent to a worker.
        return replace(super().prepared(jobs), backend=backend)

    def _predict(self, records: Array) -> Predictions:
        """The classifier counts for less as the trust in a shape's pose falls."""
        trained, known = super()._predict(records), _has_untrained(records)
        probabilities, in_distribution, is_example = (field.copy() for field in trained)
        support, theirs = self._stored.support, trained.probabilities[known]
        own = support.predict(records["untrained"][known])
        in_distribution[known], is_example[known] = own.in_distribution, own.is_example
        if not self.via:
            ours = np.zeros_like(theirs)
            ours[:, list(map(self.folder.classes.index, support.given.classes))] = own.probabilities
            weights = self._stored.blend.labels * records["trust"][known, None]
            probabilities[known] = blend_probabilities(
                own._replace(probabilities=ours), theirs, weights
            )
        return Predictions(probabilities, in_distribution, is_example)

    @cached_property
    def _familiarity(self) -> Callable[[bytes], Array]:
        """Of untrained records. A large store is searched in blocks, each with the same queries."""
        ridge, kind = self._stored.support.given, self._untrained.record_type
        return lru_cache(2)(
            lambda records: ridge.predict(np.frombuffer(records, kind)).in_distribution
        )

    @property
    def _stored(self) -> StoredBlend:
        if self.folder.stored_blend is None:
            raise BadFileError(self.folder.path, f"has no {BLEND_FILE} to blend with")
        return self.folder.stored_blend

    @cached_property
    def _untrained(self) -> Geometric:
        return untrained_embedder(self._stored.code, self.backend)


def model_embedder(
    folder: ModelFolder,
    backend: Backend,
    via: str | None = None,
    up: str | None = None,
    front: str | None = None,
    blended: bool = True,
) -> Trained:
    """`Blended` if that is asked for and the folder has what it takes, and else `Trained`."""
    if (up or front) and folder.axes == (ANY, ANY):
        raise ShapecodeError("this model was trained on mixed poses, so it takes no up or front")
    kind = Blended if blended and folder.has(BLEND_FILE) else Trained
    return kind(folder, up, front, backend, via=via)


def _has_untrained(records: Array) -> Array:
    """(N,). Pictures have no geometric code, and a study's codes.h5 has only trained ones."""
    return np.isfinite(records["untrained"]["code"][:, 0])
