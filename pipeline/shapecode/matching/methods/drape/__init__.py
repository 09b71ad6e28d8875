"""Drape, our own method: bend one shape over the other, from many starts, and keep the best fit.

The shape that bends is the `cloth`, and the one that stays is the `form`. Lengths are in √area.
"""

import numpy as np

from shapecode.matching.methods.drape.method import drape
from shapecode.matching.methods.drape.proxy import Proxy
from shapecode.matching.result import Match
from shapecode.matching.settings import DrapeSettings
from shapecode.matching.shape import AnalysedShape, part_of
from shapecode.support.types import Json


def match(source: AnalysedShape, target: AnalysedShape, settings: DrapeSettings) -> Match:
    landmarks = np.c_[source.landmarks, target.landmarks]
    ours, theirs = source.once(proxy_of), target.once(proxy_of)
    return drape(ours, theirs, settings, part_of(source, target), landmarks, target.vertices)


def proxy_of(shape: AnalysedShape) -> Proxy:
    return Proxy.of(shape.outline)
