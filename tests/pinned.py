"""Results that no change should move unawares. After one that should, run this file."""

import json

import numpy as np

from helpers import TESTS, creature, generated_mesh
from shapecode.api import Library, match
from shapecode.geometry.sampling import sample_surface
from shapecode.geometry.voxelisation import solid_voxels

PINNED = TESTS / "released/pinned.json"


def codes(code):
    chair = generated_mesh("chair")
    cloud = sample_surface(chair.triangles, 2000, np.random.default_rng(0))[0]
    shapes = [(chair.vertices, chair.faces), cloud, solid_voxels(chair.triangles, 32)]
    return Library(code).encode(shapes).codes.astype(float).round(4).tolist()


def maps(method):
    source, target = (creature("quadruped", pose)[0] for pose in (0, 1))
    return match(source, target, method).dense[::20].tolist()


if __name__ == "__main__":
    results = {code: codes(code) for code in ("geometric", "ready")}
    results |= {method: maps(method) for method in ("drape", "drc", "ravac")}
    PINNED.write_text(json.dumps(results, separators=(",", ":")) + "\n")
