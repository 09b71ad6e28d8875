"""The settings of the matchers."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from shapecode.support.errors import ShapecodeError
from shapecode.support.settings import (
    Count,
    Number,
    Numeric,
    Positive,
    Section,
    Share,
    Whole,
    describe_faults,
)
from shapecode.support.types import Json


class AnalysisSettings(Section):
    feature_spacing: Annotated[Number, Field(gt=0, le=1)] = 0.5
    """the least distance between feature points, as a share of the largest distance to the most
    central vertex"""
    sample_radius: Annotated[Number, Field(ge=0.08, le=0.3)] = 0.17
    """the spacing of samples, in units of √(area/π)"""


class SvmSettings(Section):
    folds: Annotated[Whole, Field(ge=3)] = 5
    """of meshes, for the SVM that labels body parts; a pair's SVM trains on the folds that hold
    neither mesh"""
    grid_step: Annotated[Literal[1, 2, 4, 5, 10], Numeric] = 2
    """between the exponents of C and γ in the grid search, which runs from 2⁻¹⁰ to 2¹⁰"""


class DrcSettings(Section):
    distortion_floor: Positive = 0.3
    """in the cost of a triplet, the constant that is added to the distortion"""
    label_penalty: Annotated[Number, Field(ge=1)] = 2
    """the factor on that cost for each label that differs"""
    checked_triplets: Count = 1
    """how many of the cheapest triplets are ranked again by the distortion of their maps; the paper
    takes the first"""


class UnlabelledDrcSettings(DrcSettings):
    distortion_floor: Positive = 0.03
    label_penalty: Annotated[Number, Field(ge=1, le=1)] = 1


class RavacSettings(Section):
    jump: Positive = 2
    """a point's list of candidates ends at the first gap in cost over this many times the mean
    gap"""
    vote_width: Positive = 0.01
    """the distortion that lowers a vote by a factor of e"""
    min_confidence: Share = 0.05
    """pairs are added until their votes fall below this share of the first pair's"""


class DrapeSettings(Section):
    guesses: Annotated[Whole, Field(ge=1, le=100_000)] = 1000
    """how many guesses, each of two matched points, the search begins with"""
    starts: Count = 10
    """how many rough maps are fitted; a partial shape gets half as many at each scale"""
    pieced_starts: Annotated[Whole, Field(ge=0)] = 8
    """how many poses are pieced together from rigid patches when no fit is close; fused limbs need
    them"""
    finalists: Count = 3
    """the most fits that are refined at full resolution"""


SECTIONS: dict[str, type[Section]] = {
    "drape": DrapeSettings,
    "drc": DrcSettings,
    "drc_unlabelled": UnlabelledDrcSettings,
    "ravac": RavacSettings,
}


def matcher_settings(method: str, given: Json) -> Section | Json:
    """What a matcher's `match` takes: its section, or for a user's own matcher just `given`."""
    if (kind := SECTIONS.get(method)) is None:
        return given
    if unknown := given.keys() - kind.model_fields:
        raise ShapecodeError(f"{method} has no setting {min(unknown)!r}")
    try:
        return kind(**given)
    except ValidationError as error:
        raise ShapecodeError(f"{method}.{describe_faults(error, lambda _: [])[0]}") from None
