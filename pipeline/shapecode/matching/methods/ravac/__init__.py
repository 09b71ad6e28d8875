"""A RAVAC-style baseline: rank pairs of feature points, vote, and combine."""

from shapecode.matching.anchored import match_by_anchors
from shapecode.matching.methods.ravac.voting import find_anchors
from shapecode.matching.result import Match
from shapecode.matching.settings import RavacSettings
from shapecode.matching.shape import AnalysedShape
from shapecode.support.types import Json


def match(source: AnalysedShape, target: AnalysedShape, settings: RavacSettings) -> Match:
    return match_by_anchors(find_anchors, source, target, settings)
