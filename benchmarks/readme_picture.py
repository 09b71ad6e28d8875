"""The README's picture: generated shapes, translated by a study's exported model.

python benchmarks/readme_picture.py results/open/model docs/translations.png
"""

import sys

import numpy as np

from shapecode.api import Model
from shapecode.datasets.generated import BUILDERS
from shapecode.geometry.primitives import join
from shapecode.representations.shapes import rasterise_shape
from shapecode.studies.unicode.translation.results import translations_above_and_below

WAYS = [
    ("chair", "points", "voxels"),
    ("table", "views", "voxels"),
    ("mug", "voxels", "points"),
    ("airplane", "voxels", "views"),
    ("car", "views", "points"),
]

if __name__ == "__main__":
    model, translated = Model(sys.argv[1]), []
    for kind, source, target in WAYS:
        shape = model.read(join(BUILDERS[kind](np.random.default_rng(0)).solids))
        given = rasterise_shape(shape, np.eye(3), model.rasters)[source]
        decoded = model.translate(shape, to=target, via=source, up="y", front="z")
        translated.append((source, given, target, decoded))
    translations_above_and_below(translated).savefig(sys.argv[2], dpi=110, bbox_inches="tight")
