"""The table of matchers. Each is a module with `match(source, target, settings)`.

It takes two `AnalysedShape`s and its own section of the settings. It gives a `Match`, or just the
target of each source vertex. Matchers are loaded by name, so editing one reruns no other.
"""

from typing import NamedTuple


class Matcher(NamedTuple):
    title: str
    module: str  # in this folder, or a user's import path
    colour: str | None = None
    labels: bool = False  # whether it needs each feature point's part, from DRC's SVM
    landmarks: bool = True  # whether it obeys a user's landmarks


MATCHERS = {
    "drape": Matcher("Drape (ours)", "drape", "C2"),
    "drc": Matcher("DRC", "drc", "C3", labels=True, landmarks=False),
    "drc_unlabelled": Matcher("DRC without labels", "drc", "C1", landmarks=False),
    "ravac": Matcher("RAVAC-style", "ravac", "C0", landmarks=False),
}
DEFAULT = "drape"
PARTS = ("auto", "source", "target", "neither")  # which shape is only part of the other
PUBLISHED = {"bim": Matcher("Blended Intrinsic Maps (published maps)", "", "0.45")}


def matcher(name: str) -> Matcher:
    """A matcher needs no row; its name is then its title and its module."""
    return (MATCHERS | PUBLISHED).get(name, Matcher(name, name))
