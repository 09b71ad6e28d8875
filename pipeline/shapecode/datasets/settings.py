"""The settings of data sets and their downloads."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from shapecode.support.settings import (
    Count,
    Distinct,
    Filled,
    Number,
    Positive,
    Section,
    Share,
    UpToOne,
    Weight,
    Whole,
    matching_text,
)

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


class DownloadSettings(Section):
    """[Data](../docs/data.md#when-a-host-is-dead) says what to do when a host is dead."""

    enabled: bool = True
    """whether to download the data sets that `data` lacks"""
    folder: Filled = "downloads"
    """where to unpack them"""
    mirror: Annotated[Address | None, Nullable] = None
    """an address or folder that has every archive, under its `file` name in `downloads.yaml`"""
    addresses: dict[str, Annotated[list[Address], AsList]] = {}
    """by row of `downloads.yaml`: another address or path, or a list to try in order"""
    checksums: dict[str, Annotated[Checksum | None, Nullable]] = {}
    """by row of `downloads.yaml`: another checksum, or `null` for no check"""
    retries: Annotated[Whole, Field(ge=0, le=10)] = 3
    """how often a file is tried again"""
    timeout: Positive = 30
    """the seconds without data that end a try"""


class ClassesSettings(Section):
    """The data set that the model trains on."""

    dataset: str = "generated"
    """a row of `datasets.yaml`"""
    up: Literal["auto", "any", "x", "y", "z", "-x", "-y", "-z"] | None = None
    """the files' up axis, in place of the data set's own; `auto` guesses it, and `any` is for mixed
    poses"""
    front: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None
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
    def _check_axes(self) -> Self:
        if self.front and (
            self.up in (None, "auto") or (str(self.up)[-1:] == self.front[-1] and self.up != "any")
        ):
            raise ValueError("classes.front needs classes.up to name another axis")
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
