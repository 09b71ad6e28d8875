"""The two embedders that need no training. `embedders.features` computes their codes."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from shapecode.embedders import EIGENVALUES, Embedder, Index, descriptor_type
from shapecode.embedders.backend import Backend
from shapecode.geometry.frame import upright_rotation
from shapecode.shape import Shape
from shapecode.shape.loading import load
from shapecode.storage.codes import Codes
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.parallel import core_count
from shapecode.support.types import Array, Json

READY, GEOMETRIC = "ready", "geometric"
CALIBRATION = Path(__file__).with_name("calibration.npz")
# Names what users' stored codes mean, so it changes only with a migration for them.
STORED_VERSION = 1
IMAGE_SIZE, GEOMETRY_SIZE = 192, 64
BENT_APART, LEAST_SHARE = 0.12, 0.1
GPU_WORKERS = 4  # each takes GPU memory


@dataclass(frozen=True, kw_only=True)
class Geometric(Embedder):
    """Two histograms of the surface, and its Laplacian's eigenvalues. It downloads nothing."""

    name = GEOMETRIC
    size = GEOMETRY_SIZE
    jobs_per_worker = 60

    def __post_init__(self) -> None:
        if self.via is not None:
            from shapecode.representations import usual_names

            if self.via not in (usual := usual_names()):
                raise ShapecodeError(f"shapes can be read as {', '.join(usual)}, not {self.via!r}")

    @property
    def record_type(self) -> np.dtype:
        return descriptor_type(self.size, "<f2")

    def embed_one(self, shape: Shape) -> Array:
        from shapecode.embedders.features import code_of, features_of, upright_of

        if self.via and self.via != shape.kind:
            from shapecode.representations.shapes import rasterise_shape

            raster = rasterise_shape(shape, np.eye(3), self._rasters())
            shape = replace(load(raster[self.via], keep_clutter=True), path=shape.path)
        features = features_of(shape, self._image_backend)
        spectrum = np.nan if features.spectrum is None else features.spectrum
        upright = upright_rotation(shape.up) if shape.up else upright_of(features)
        return self.record(code=code_of(features), spectrum=spectrum, upright=upright)

    def index(self, gallery: Array) -> Index:
        laid_out = Gallery(gallery)
        return lambda queries: laid_out.distances(Gallery(queries))

    def descriptors(self, records: Array) -> Array:
        return records

    def has_surface(self, records: Array) -> Array:
        return np.count_nonzero(records["code"][:, -GEOMETRY_SIZE:], axis=1) > 0

    @property
    def stored_name(self) -> str:
        return f"{self.name} {STORED_VERSION} {_calibration_digest()}"

    def to_store(self, records: Array, ids: Array, labels: Array, splits: Array) -> Codes:
        tables = {self.name: records["code"], "spectrum": records["spectrum"]}
        return Codes(ids, labels, splits, tables, self.stored_name)

    def from_store(self, stored: Codes, path: Path) -> Array:
        if stored.model != self.stored_name:
            kind = next((name for name in UNTRAINED if name in stored.means), None)
            if kind == self.name:
                raise BadFileError(
                    path, "these codes are another release's; encode the shapes again"
                )
            whose = f"--code {kind}" if kind else "the --model that made them"
            raise BadFileError(path, f"these are not {self.name} codes; give {whose}")
        records = np.full(len(stored.ids), np.nan, self.record_type)
        records["code"], records["spectrum"] = stored.means[self.name], stored.means["spectrum"]
        return records

    @property
    def depends_on(self) -> object:
        return [self.via, _calibration_digest(), self.via and self._rasters()]

    @property
    def loaded_by_name(self) -> list[str]:
        folder = f"shapecode.representations.{self.via}"
        return [f"{folder}.raster:rasterise"] if self.via else []

    def _rasters(self) -> dict[str, Json]:
        from shapecode.representations.settings import default_rasters  # pydantic is slow to load

        return {name: one for name, one in default_rasters().items() if name == self.via}

    @property
    def _image_backend(self) -> Backend | None:
        return None


@dataclass(frozen=True, kw_only=True)
class Pretrained(Geometric):
    """The ready code: the geometric code beside DINOv2's embedding of twelve pictures."""

    backend: Backend = field(default_factory=Backend)
    name = READY
    size = IMAGE_SIZE + GEOMETRY_SIZE
    jobs_per_worker = 8
    same_within = 0.1  # an 8-bit network rounds differently on another processor

    @property
    def most_workers(self) -> int:
        return min(core_count(), GPU_WORKERS) if self.backend.device == "cuda" else core_count()

    def prepared(self, jobs: int) -> Self:
        from shapecode.embedders.transformers.dino import DINO

        DINO.prepare(self.backend)
        backend = self.backend.for_jobs(jobs)
        if backend.device == "cuda":
            try:
                DINO.weights.locate(backend.weights)
            except ShapecodeError:  # offline, the cache has only the CPU's form
                if self.backend.device == "cuda":
                    raise
                backend = replace(backend, device="cpu")
        return replace(self, backend=backend)

    @property
    def _image_backend(self) -> Backend:
        return self.backend


UNTRAINED = (READY, GEOMETRIC)


def untrained_embedder(
    code: str, backend: Backend | None = None, via: str | None = None
) -> Geometric:
    """The one that `--code` names."""
    if code not in UNTRAINED:
        raise ShapecodeError(f"the code is {' or '.join(UNTRAINED)}, not {code!r}")
    return (
        Geometric(via=via)
        if code == GEOMETRIC
        else Pretrained(via=via, backend=backend or Backend())
    )


class Gallery:
    """Records (N,) with a code and a spectrum, laid out to be compared with many queries."""

    def __init__(self, records: Array) -> None:
        self.codes = records["code"].astype(np.float32)
        self.squares = np.einsum("nd,nd->n", self.codes, self.codes)
        self.bending = np.flatnonzero(np.isfinite(records["spectrum"][:, 0]))
        self.spectra = records["spectrum"][self.bending].astype(float)

    def distances(self, queries: "Gallery") -> Array:
        """(Q, N): Euclidean, and shortened between poses of one figure, whose spectra agree."""
        squares = queries.squares[:, None] + self.squares - 2 * queries.codes @ self.codes.T
        distances = np.sqrt(np.where(squares <= 1e-5, 0, squares))  # what is less is rounding
        shares = (self.spectral_gaps(queries) / BENT_APART).clip(LEAST_SHARE, 1)
        distances[np.ix_(queries.bending, self.bending)] *= shares
        return distances

    def spectral_gaps(self, queries: "Gallery") -> Array:
        """The root mean square difference, between those on each side that have a spectrum."""
        ours, theirs = self.spectra, queries.spectra
        squares = (theirs**2).sum(axis=1)[:, None] + (ours**2).sum(axis=1) - 2 * theirs @ ours.T
        return np.sqrt(squares.clip(0) / EIGENVALUES)


@cache
def _calibration_digest() -> str:
    return hashlib.sha256(CALIBRATION.read_bytes()).hexdigest()[:12]
