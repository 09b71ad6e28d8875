"""Small collections of generated shapes, for the tests of the ready code."""

import csv
import io

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from shapecode.cli.main import main
from shapecode.datasets.generated import BUILDERS
from shapecode.embedders.backend import Backend
from shapecode.embedders.transformers.weights import HubUnreachableError
from shapecode.io.meshes import read_mesh
from shapecode.shape.loading import load

KINDS = ("airplane", "chair", "mug")


def written(path, kind, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    BUILDERS[kind](np.random.default_rng(seed)).write(path)
    return path


def class_folders(folder, seeds, kinds=KINDS):
    return [written(folder / kind / f"{seed}.off", kind, seed) for kind in kinds for seed in seeds]


def moved(path, seed=0):
    """Turned, scaled and shifted, with its faces in another order."""
    mesh, rng = read_mesh(path), np.random.default_rng(seed)
    vertices = Rotation.random(rng=rng).apply(mesh.vertices) * 25.4 + rng.normal(size=3) * 100
    return trimesh.Trimesh(vertices, rng.permutation(mesh.faces), process=False)


def rows(capsys, *words, status=0):
    capsys.readouterr()
    assert main(list(map(str, words))) == status
    printed = capsys.readouterr()
    return list(csv.DictReader(io.StringIO(printed.out))), printed.err


def need(*files):
    """The real weights, where the hub answers."""
    try:
        return [file.locate(Backend().weights) for file in files]
    except HubUnreachableError as error:
        pytest.skip(f"needs pretrained weights: {error}")


def pedestal_table(folder):
    """Upright its top is kept, and on its side that is taken for a floor."""
    top = trimesh.Trimesh([[x, 0, z] for x in (-1, 1) for z in (-1, 1)], [[0, 1, 2], [1, 3, 2]])
    (table := top + trimesh.creation.box([0.2, 1, 0.2]).apply_translation([0, -0.5, 0])).export(
        folder / "table.off"
    )
    moved(folder / "table.off").export(folder / "turned.off")
    assert not load(table).left_out and load(folder / "turned.off").whole
    return folder / "table.off", folder / "turned.off"
