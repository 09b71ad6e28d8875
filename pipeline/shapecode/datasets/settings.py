"""The settings of data sets and their downloads."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from shapecode.geometry.frame import USUAL_FRONT
from shapecode.support.settings import (
    Count,
    Distinct,
    Filled,
    InputPath,
    Number,
    Positive,
    Section,
    Share,
    UpToOne,
    Weight,
    Whole,
    matching_text,
)
from shapecode.support.types import Json

Address = Annotated[
    str,
    matching_text(
        r"(?![A-Za-z0-9]+://[^/]*@).+", "an address with no password; put that in ~/.netrc"
    ),
]
Checksum = Annotated[
    str,
    matching_text(
        r"(md5|sha1|sha256):[0-9A-Fa-f]+", "md5:, sha1: or sha256:, and then hexadecimal digits"
    ),
]
# In --config, null arrives as text.
Nullable = BeforeValidator(lambda value: None if value == "null" else value)
AsList = BeforeValidator(
    lambda value: [] if value in (None, "null") else [value] if isinstance(value, str) else value
)
HeldOut = Annotated[Number, Field(gt=0, le=0.5)]

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
# By a declared set's layout: the table that it joins, and what its row needs besides.
DECLARED: dict[str, tuple[str, Json]] = {
    "class_folders": ("datasets", {}),
    "parts": ("annotated", {"layout": "labeled_psb"}),
    "poses": ("deformable", {"shows": ["whole"], "held_out": True}),
    "remeshed": ("deformable", {"shows": ["whole"], "held_out": True}),
}


class DeclaredSet(Section):
    """[A data set of your own](../docs/data.md#declaring-a-data-set). Use it by naming it in
    `classes.dataset`, `segmentation.set` or `matching.sets`."""

    layout: Literal["class_folders", "parts", "poses", "remeshed"] = "class_folders"
    """how its files are laid out"""
    folder: InputPath | None = None
    """its place under `data`, by default its name"""
    title: Filled | None = None
    """its name in tables"""
    credit: Filled = "supplied by the user"
    """its makers, for the captions"""
    suffix: Filled | None = None
    """of its files, if the classes hold clouds, such as `.npy`"""
    up: Literal["auto", "any"] | Axis = "auto"
    """the files' up axis; `auto` guesses it, and `any` is for mixed poses"""
    front: Axis | None = None
    """the axis that they face along"""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_axes(self.up, self.front)
        if self.suffix and self.layout != "class_folders":
            raise ValueError("suffix has no effect, as only a set of classes can hold clouds")
        return self

    @property
    def table(self) -> str:
        return DECLARED[self.layout][0]

    def row(self, name: str) -> Json:
        """As if it stood in its table in config/."""
        row = self.model_dump(exclude_none=True) | DECLARED[self.layout][1]
        if self.suffix:
            row["suffix"] = "." + self.suffix.lower().lstrip(".")
        if self.table == "deformable":  # where axes only turn the pictures
            row["up"] = self.up if self.up in USUAL_FRONT else "y"
            row["front"] = self.front or USUAL_FRONT[row["up"]]
        return {"title": name} | row | {"folder": str(Path(self.folder or name).expanduser())}

    def source(self, name: str) -> Json:
        """As if it stood in downloads.yaml. Its addresses come from the settings."""
        row = self.row(name)
        archive = {"file": f"{name}.zip", "find": Path(row["folder"]).name, "or_all": True}
        return archive | {"title": row["title"], "into": row["folder"]}


def _check_axes(up: str | None, front: str | None) -> None:
    if front and (up in (None, "auto") or (up != "any" and str(up)[-1] == front[-1])):
        raise ValueError("front needs up to name another axis")


class DownloadSettings(Section):
    """[Data](../docs/data.md#when-a-host-is-dead) says what to do when a host is dead."""

    enabled: bool = True
    """whether to download the data sets that `data` lacks"""
    folder: Filled = "downloads"
    """where to unpack them"""
    mirror: Annotated[Address | None, Nullable] = None
    """an address or folder that has every archive, under its `file` name in `downloads.yaml`"""
    addresses: dict[str, Annotated[list[Address], AsList]] = {}
    """by row of `downloads.yaml` or `datasets`: another address or path, or a list to try in
    order"""
    checksums: dict[str, Annotated[Checksum | None, Nullable]] = {}
    """by the same names: another checksum, or `null` for no check"""
    retries: Annotated[Whole, Field(ge=0, le=10)] = 3
    """how often a file is tried again"""
    timeout: Positive = 30
    """the seconds without data that end a try"""


class ClassesSettings(Section):
    """The data set that the model trains on."""

    dataset: str = "generated"
    """a row of `datasets.yaml`, or of your `datasets`"""
    categories: Distinct[Filled] = []
    """use only the shapes of these classes"""
    up: Literal["auto", "any"] | Axis | None = None
    """the files' up axis, in place of the data set's own; `auto` guesses it, and `any` is for mixed
    poses"""
    front: Axis | None = None
    """the axis that they face along"""
    validation_share: HeldOut = 0.1
    """the share of each class's training shapes held out, if the data has no validation split"""
    test_share: HeldOut = 0.15
    """the share of each class held out for testing, if your shapes have no test split"""
    few_labels: Annotated[Whole, Field(ge=0)] = 20
    """with no splits and fewer labels in the median class, [they are
    cross-validated](../docs/own-shapes.md#few-labels)"""
    max_bad_share: Share = 0.01
    """the run stops if a larger share of the files is bad"""
    keep_clutter: bool = False
    """keep [stray points, far specks and floors](../docs/data.md#finding-the-object) in your
    shapes"""

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_axes(self.up, self.front)
        return self


class GeneratedSettings(Section):
    """The demo's shapes."""

    train_per_class: Annotated[Whole, Field(ge=3)] = 40
    """training shapes in each class"""
    test_per_class: Count = 25
    """test shapes in each class"""
    damage: UpToOne = 0.7
    """at 1 a shape loses about half its parts, is stretched up to twofold along each axis, and is
    turned by up to 30°"""


class CreatureSettings(Section):
    individuals: Count = 2
    """bodies of each generated species"""
    poses: Annotated[Whole, Field(ge=3)] = 3
    """poses of each body"""


class AlteredSettings(Section):
    base: Literal["creatures", "scape", "tosca"] = "creatures"
    """the set from which the sets `cuts`, `noise` and `clouds` are made"""
    cut_pairs: Count = 4
    """how many of its pairs `cuts` takes, evenly spaced"""
    cloud_pairs: Count = 2
    """the same for `clouds`"""
    noise_pairs: Count = 2
    """the same for `noise`"""
    noise_levels: Annotated[Distinct[Weight], Field(min_length=1)] = [0, 0.1, 0.2, 0.4]
    """standard deviations of the noise, in mean edge lengths"""
