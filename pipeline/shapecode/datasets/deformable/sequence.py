"""Evenly spaced frames of one tracked mesh. The first is matched to each of the others."""

import re
from functools import partial
from pathlib import Path

from shapecode.datasets.deformable import Benchmark, Pair, Specimen
from shapecode.datasets.deformable.parts import parts_near_tips
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Json


def load(data: Path, dataset: Json) -> Benchmark:
    # By the number in its name, so that a copy with only those frames gives the same pairs.
    frames = [
        path
        for path in find_meshes(data / dataset["folder"])
        if int(re.sub(r"\D", "", path.stem) or 0) % dataset["frame_step"] == 0
    ]
    if len(frames) < 2:
        raise BadFileError(
            data / dataset["folder"], "holds fewer than two of the frames that are used"
        )
    parts = partial(parts_near_tips, tips=dataset["tips"])
    specimens = {
        path.stem: Specimen(partial(read_mesh, path), dataset["title"], parts=parts)
        for path in frames
    }
    return Benchmark(specimens, [Pair(frames[0].stem, path.stem) for path in frames[1:]])
