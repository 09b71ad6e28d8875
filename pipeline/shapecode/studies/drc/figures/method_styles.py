"""How each method's line is drawn."""

from collections.abc import Iterable
from itertools import cycle

from shapecode.matching.methods import PUBLISHED, matcher
from shapecode.support.types import Settings

SPARE_COLOURS = ("C4", "C5", "C6", "C8", "C9")


def line_styles(methods: Iterable[str]) -> dict[str, Settings]:
    spare = cycle(SPARE_COLOURS)
    return {
        name: {
            "color": matcher(name).colour or next(spare),
            "label": matcher(name).title,
            "linestyle": "--" if name in PUBLISHED else "-",
        }
        for name in dict.fromkeys(methods)
    }
