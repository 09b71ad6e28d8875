"""Analyses on disk, so that each mesh is worked on once however many pairs it is in."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from shapecode.geometry.mesh import Mesh
from shapecode.geometry.surface import Surface
from shapecode.matching.analysis import Analysis, Points


def save_analysis(path: Path, mesh: Mesh, shape: Analysis) -> None:
    points = (*shape.features, *shape.samples, mesh.vertices, mesh.faces.astype(np.int32))
    surface = {field.name: getattr(shape.surface, field.name) for field in fields(Surface)}
    np.savez(path, *points, gaps=shape.gaps, heat=shape.heat, **surface)


def load_analysis(path: Path) -> tuple[Mesh, Analysis]:
    """The disguised mesh, and its analysis."""
    with np.load(path) as arrays:
        surface = Surface(*(arrays[field.name][()] for field in fields(Surface)))
        features, samples = (Points(arrays[f"arr_{i}"], arrays[f"arr_{i + 1}"]) for i in (0, 2))
        faces = arrays["arr_5"].astype(np.int64)
        mesh = Mesh(arrays["arr_4"], faces, np.arange(len(faces)))
        return mesh, Analysis(surface, features, samples, arrays["gaps"], arrays["heat"])
