"""Remake the generated examples that `shapecode match` fits its SVM to."""

from pathlib import Path

import numpy as np

from shapecode.datasets.deformable.parts import nearest_parts, part_named
from shapecode.datasets.generated.creatures import SPECIES
from shapecode.geometry.mesh import Mesh
from shapecode.matching.analysis import analyse
from shapecode.matching.methods.drc.recognition import search_grid
from shapecode.matching.settings import AnalysisSettings
from shapecode.storage.records import write_json
from shapecode.support.command import run_as_command
from shapecode.support.progress import Progress
from shapecode.support.types import Array

CREATURES = 120
# In turn. Only the fine biped has fingers.
KINDS = [("biped", 0.012), ("quadruped", 0.02), ("biped", 0.022)]


def example(number: int) -> tuple[Array, Array]:
    """The signatures and true parts of one creature's feature points."""
    rng, (species, cell) = np.random.default_rng([1, number]), KINDS[number % len(KINDS)]
    skeleton = SPECIES[species](rng, cell)
    vertices, faces, landmarks = skeleton.skin(cell)
    mesh = Mesh(skeleton.pose(vertices, rng), faces, np.arange(len(faces)))
    shape = analyse(mesh, AnalysisSettings())
    parts = nearest_parts(
        mesh, landmarks, np.array([part_named(name) for name, _ in skeleton.landmarks])
    )
    return shape.signatures.round(2), parts[shape.features_in_file]


def run(output: Path) -> None:
    """Write the shipped SVM's examples to `output`."""
    progress, examples = Progress("make examples", CREATURES, "creatures"), []
    for number in range(CREATURES):
        examples.append(example(number))
        progress.advance()
    signatures, parts = map(np.concatenate, zip(*examples, strict=True))
    meshes = np.repeat(np.arange(CREATURES), [len(named) for _, named in examples])
    rows = [" ".join([part, *map(str, row)]) for part, row in zip(parts, signatures, strict=True)]
    write_json(
        output, {"svm": search_grid(signatures, parts, meshes, 2).best_params_, "features": rows}
    )


if __name__ == "__main__":
    run_as_command(run)
