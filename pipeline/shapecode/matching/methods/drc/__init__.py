"""DRC: detect feature points, recognise them, and match the three that agree best."""

from shapecode.matching.anchored import match_by_anchors
from shapecode.matching.methods.drc.triplets import find_anchors
from shapecode.matching.result import Match
from shapecode.matching.settings import DrcSettings
from shapecode.matching.shape import AnalysedShape
from shapecode.support.types import Json


def match(source: AnalysedShape, target: AnalysedShape, settings: DrcSettings) -> Match:
    return match_by_anchors(find_anchors, source, target, settings)
