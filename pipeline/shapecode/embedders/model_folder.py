"""A study's `model/` folder. Its headers are read at once, and each network when it is needed."""

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from shapecode.embedders.blending import StoredBlend
from shapecode.representations import ADDED
from shapecode.shape.loading import PathLike
from shapecode.storage.versions import (
    ADDED_FORMAT,
    CLASSIFIER_FORMAT,
    MODEL_FORMAT,
    ORIENTER_FORMAT,
    PARTS_FORMAT,
    Format,
)
from shapecode.storage.weights import file_digest, read_header, trusting_header
from shapecode.support.digest import value_digest
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.types import Json

if TYPE_CHECKING:
    from shapecode.training.frozen import FrozenModel
    from shapecode.training.heads import Classifier
    from shapecode.training.orienter import Orienter
    from shapecode.training.point_code import Category

MODEL_FILE, CLASSIFIER_FILE = "model.safetensors", "classifier.safetensors"
ORIENTER_FILE, PARTS_FILE = "orienter.safetensors", "parts.safetensors"
BLEND_FILE, ADDED_FILE = "familiar.safetensors", "added.safetensors"


class ModelFolder:
    def __init__(self, path: PathLike, device: str = "cpu") -> None:
        self.path, self.device = Path(path).expanduser(), device
        if not (file := self.path / MODEL_FILE).is_file():
            cause = "holds no model.safetensors; name a folder such as results/own/model"
            raise BadFileError(self.path, cause)
        self.header, self.digest = read_header(file, MODEL_FORMAT), file_digest(file)
        with trusting_header(file):
            self.rasters: dict[str, Json] = dict(self.header["rasters"])
            self.code_size = int(self.header["model"]["code_size"])

    def __repr__(self) -> str:
        """Part of an embedder's key, so it stands for the files' contents and not their place."""
        return f"ModelFolder({self._contents})"

    def __reduce__(self) -> tuple[object, ...]:
        """A worker opens the folder once, however many jobs it is sent."""
        return _reopen, (self.path.absolute(), self.device, self._contents)

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def check_names(self, name: str | None, decoded: bool = False) -> None:
        """Refuse a representation that the model cannot read or, if `decoded`, cannot write."""
        if name is not None and name not in (known := self.rasters if decoded else self.inputs):
            verb = "decodes" if name in self.inputs else "has"
            raise ShapecodeError(f"the model {verb} {', '.join(known)}, not {name!r}")

    @cached_property
    def inputs(self) -> dict[str, Json]:
        """Its `rasters`, and those that it only encodes."""
        if not self.has(ADDED_FILE):
            return self.rasters
        header = read_header(file := self.path / ADDED_FILE, ADDED_FORMAT)
        if header.get("model") != self.digest:
            raise BadFileError(self.path, f"its {ADDED_FILE} does not belong to its model")
        with trusting_header(file):
            return self.rasters | {one: ADDED[one] for one in ADDED if one in header["names"]}

    @cached_property
    def axes(self) -> tuple[str, str] | None:
        """The training files' up and front, which are ANY for mixed poses; None if not known."""
        if not self.has(ORIENTER_FILE):
            return None
        header = read_header(file := self.path / ORIENTER_FILE, ORIENTER_FORMAT)
        with trusting_header(file):
            return header["up"], header["front"]

    @cached_property
    def classes(self) -> list[str]:
        """Empty if it was trained without any."""
        if not self.has(CLASSIFIER_FILE):
            return []
        header = read_header(file := self.path / CLASSIFIER_FILE, CLASSIFIER_FORMAT)
        with trusting_header(file):
            return list(map(str, header["classes"]))

    @cached_property
    def frozen(self) -> "FrozenModel":
        from shapecode.training.added import load_added
        from shapecode.training.frozen import FrozenModel

        frozen = FrozenModel(self.path / MODEL_FILE, self.device)
        if self.inputs is not self.rasters:
            load_added(self.path / ADDED_FILE, frozen)
        return frozen

    @cached_property
    def orienter(self) -> "Orienter | None":
        from shapecode.training.orienter import load_orienter

        return load_orienter(self.path / ORIENTER_FILE) if self.has(ORIENTER_FILE) else None

    @cached_property
    def classifier(self) -> "Classifier":
        from shapecode.training.heads import SHARED, load_classifiers

        heads, classes = load_classifiers(self.require(CLASSIFIER_FILE, "classes"))
        sizes = heads[SHARED].sizes if SHARED in heads else [0]
        fits = (sizes[0], sizes[-1]) == (self.code_size, len(classes))
        is_ours = self._is_ours(CLASSIFIER_FILE, CLASSIFIER_FORMAT)
        if not (fits and is_ours and classes == (self.header.get("classes") or classes)):
            raise BadFileError(self.path, "its classifier does not belong to its model")
        return heads[SHARED]

    @cached_property
    def categories(self) -> "dict[str, Category]":
        """Those whose parts it knows."""
        from shapecode.training.point_code import load_categories

        categories = load_categories(self.require(PARTS_FILE, "part labels"))
        fits = all(one.head.sizes[0] == self.code_size for one in categories.values())
        if not (fits and self._is_ours(PARTS_FILE, PARTS_FORMAT)):
            raise BadFileError(self.path, "its parts do not belong to its model")
        return categories

    @cached_property
    def stored_blend(self) -> StoredBlend | None:
        if not self.has(BLEND_FILE):
            return None
        if (stored := StoredBlend.load(self.path / BLEND_FILE)).model != self.digest:
            raise BadFileError(self.path, f"its {BLEND_FILE} does not belong to its model")
        return stored

    def require(self, name: str, labels: str) -> Path:
        """The path of a head's file, which training makes only if it has `labels`."""
        if not self.has(name):
            raise ShapecodeError(f"{self.path} has no {name}: it was trained without {labels}")
        return self.path / name

    def _is_ours(self, name: str, kind: Format) -> bool:
        return (read_header(self.path / name, kind).get("model") or self.digest) == self.digest

    @cached_property
    def _contents(self) -> str:
        heads = filter(self.has, (CLASSIFIER_FILE, ORIENTER_FILE, BLEND_FILE, ADDED_FILE))
        return value_digest([self.digest, {name: file_digest(self.path / name) for name in heads}])


@cache
def _reopen(path: Path, device: str, contents: str) -> ModelFolder:
    if (folder := ModelFolder(path, device))._contents != contents:
        raise BadFileError(path, "changed while it was in use")
    return folder
