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
