"""How well the ready code labels and finds real shapes. The geometric code is the baseline.

python benchmarks/library_accuracy.py DATA MEASURE [--split train] [--most N]
"""

import argparse
import re
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation
from vtkmodules.vtkIOGeometry import vtkSTLReader, vtkSTLWriter

from shapecode.api import Library
from shapecode.collection.rows import Rows, nearest, nearest_others
from shapecode.datasets import Entry, list_shapes
from shapecode.embedders.labelling import KernelRidge
from shapecode.embedders.untrained import GEOMETRY_SIZE, UNTRAINED, Geometric
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.geometry.sampling import surface_points
from shapecode.io.meshes import read_mesh
from shapecode.metrics.retrieval import nearest_and_first_tier
from shapecode.representations import representation
from shapecode.representations.settings import default_rasters
from shapecode.representations.shapes import rasterise_shape
from shapecode.shape.loading import load
from shapecode.support.bundle import bundled_yaml
from shapecode.support.types import Array

RNG = np.random.default_rng(0)
DRAWS = 50


def turned(path: Path, rotation: Array | None = None) -> tuple[Array, Array]:
    mesh = read_mesh(path)
    rotation = Rotation.random(rng=RNG).as_matrix() if rotation is None else rotation
    return mesh.vertices @ rotation.T, mesh.faces


def entries(data: Path, name: str, split: str) -> list[Entry]:
    every = list_shapes(data, bundled_yaml("config/datasets.yaml")[name])
    every = [one for one in every if one.split == split]
    return [every[at] for at in np.random.default_rng(0).permutation(len(every))]


def geometric_part(records: Array) -> Array:
    """A ready code ends with the geometric one."""
    part, codes = (
        np.zeros(len(records), Geometric().record_type),
        records["code"][:, -GEOMETRY_SIZE:],
    )
    part["code"], part["spectrum"] = (
        codes / np.linalg.norm(codes, axis=1, keepdims=True),
        records["spectrum"],
    )
    return part


def both_codes(paths: list[Path]) -> dict[str, Array]:
    ready = Library().encode([turned(path) for path in paths]).records
    return dict(zip(UNTRAINED, (ready, geometric_part(ready)), strict=True))


def retrieval(records: Array, labels: Array) -> str:
    scores = nearest_and_first_tier(
        nearest_others(Geometric(), Rows.of(records), len(records))[0], labels
    )
    return "nearest neighbour {:.1%}, first tier {:.1%}".format(*scores)


def few_examples(codes: dict[str, Array], labels: Array) -> None:
    """From 3 examples a class, and with half of the classes left out."""
    members = [np.flatnonzero(labels == one) for one in np.unique(labels)]
    for code, records in codes.items():
        results, judged = [], []
        for rng in map(np.random.default_rng, range(DRAWS)):
            given = rng.permutation([rng.choice(one, 3, replace=False) for one in members])
            rest = np.setdiff1d(np.arange(len(labels)), given)
            model, half = (
                KernelRidge(records[rows], labels[rows])
                for rows in (given.ravel(), given[: -(-len(given) // 2)].ravel())
            )
            predictions, known = model.predict(records[rest]), np.isin(labels[rest], half.classes)
            right = [
                labels[rest] == predictions.labels(model.classes, one) for one in (True, False)
            ]
            doubts = half.predict(records[rest])
            empty = np.array(doubts.labels(half.classes, False)) == ""
            is_right = labels[rest] == doubts.labels(half.classes, True)
            shares = [*map(np.mean, right), 1 - empty[known].mean(), empty[~known].mean()]
            results.append(
                [*shares, *(right[0][labels[rest] == one].mean() for one in model.classes)]
            )
            judged.append(np.c_[doubts.in_distribution, doubts.confidences, known, is_right])
        means, (familiar, sure, known, is_right) = (
            np.mean(results, axis=0),
            np.concatenate(judged).T,
        )
        line = "right {:.1%} guessing, {:.1%} not; known labelled {:.1%}; others empty {:.1%}"
        print(
            f"{code}:",
            line.format(*means),
            "by class",
            means[4:].round(2),
            retrieval(records, labels),
        )
        at_95 = np.mean(familiar[known == 0] < np.quantile(familiar[known == 1], 0.05))
        print(f"  AUROC {roc_auc_score(known, familiar):.3f}; empty at 95% labelled {at_95:.1%}")
        # The confidence takes three shapes in four to be of known classes.
        weights = np.where(known, 0.75 / known.mean(), 0.25 / (1 - known.mean()))
        for band in np.unique(bands := np.digitize(sure, [0.25, 0.5, 0.75, 0.9])):
            said, true = (
                np.average(one[bands == band], weights=weights[bands == band])
                for one in (sure, is_right)
            )
            print(f"  at a confidence of {said:.2f}, {true:.2f} are right")


def examples(data: Path, split: str, most: int | None) -> None:
    """SHREC'07's 20 classes."""
    folder = data / "CorrsBenchmark/Data/watertight_shrec07/Meshes"
    few_examples(
        both_codes([folder / f"{n}.off" for n in range(1, 401)]), (np.arange(400) // 20).astype(str)
    )


def lidar(data: Path, split: str, most: int | None) -> None:
    """DALES's buildings, cars, fences, poles and trees, in that order, as they were scanned."""
    clouds = Library().encode(data / "DALES_objects")
    labels = np.array([Path(str(name)).name[0] for name in clouds.names])
    few_examples(
        dict(zip(UNTRAINED, (clouds.records, geometric_part(clouds.records)), strict=True)), labels
    )


def cad(data: Path, split: str, most: int | None) -> None:
    """FreeCAD's STEP files among their STL files, many of which are sizes of one design."""
    steps = sorted((data / "FreeCAD-library").rglob("*.st*p"))
    pairs = [(one, stl) for one in steps if (stl := one.with_suffix(".stl")).exists()]
    # In runs of four, so that each has other sizes of its design beside it.
    pairs = [
        one for at, one in enumerate(pairs) if at // 4 % (len(pairs) // (most or len(pairs))) == 0
    ]
    groups = Library(refuse=print).duplicates([file for pair in pairs for file in pair])
    group_of = {one.name: {other.name for other in group} for group in groups for one in group}
    found = [group_of.get(str(step), set()) for step, _ in pairs]
    own = [str(stl) in group for (_, stl), group in zip(pairs, found, strict=True)]
    alone = [is_own and len(group) == 2 for is_own, group in zip(own, found, strict=True)]
    print(f"of {len(pairs)}, {np.mean(own):.1%} join their STL, and {np.mean(alone):.1%} only that")
    print(
        *(step.name for (step, _), is_alone in zip(pairs, alone, strict=True) if not is_alone),
        sep="; ",
    )


def bent(data: Path, split: str, most: int | None) -> None:
    """TOSCA by figure, and those of SMAL's animals whose file names give their family."""
    families = {
        "dog|fox|wolf": "dog",
        "lion|cougar": "cat",
        "cow": "cow",
        "hippo": "hippo",
        "ferrari": "horse",
    }
    tosca = sorted((data / "CorrsBenchmark/Data/TOSCA/Meshes").glob("*.off"))
    smal = {
        path: family
        for path in sorted(data.glob("SMAL_r/shapes_*/*.off"))
        for words, family in families.items()
        if re.search(words, path.stem.lower())
    }
    for name, shapes in (
        ("TOSCA", {one: one.stem.rstrip("0123456789") for one in tosca}),
        ("SMAL", smal),
    ):
        labels = np.array(list(shapes.values()))
        for code, records in both_codes(list(shapes)).items():
            (plain := records.copy())["spectrum"] = np.nan
            print(
                f"{name} ({len(labels)}), {code}: {retrieval(records, labels)};",
                "without spectra",
                retrieval(plain, labels),
            )


def clouds(data: Path, split: str, most: int | None) -> None:
    """A turned cloud of 2,048 random points looks for its mesh among 899."""
    paths = [one.path for one in entries(data, "modelnet10", split)[:899]]
    sampled = [
        surface_points(vertices[faces], RNG.random(2048), RNG.dirichlet(np.ones(3), 2048))[0]
        for vertices, faces in map(turned, paths[:most])
    ]
    raster = {"voxels": default_rasters()["voxels"]}

    def is_twin(*pair: Path) -> bool:
        grids = [rasterise_shape(load(one), np.eye(3), raster)["voxels"][None] for one in pair]
        return bool(representation("voxels").are_twins(*grids)[0])

    gallery, asked = (
        Library(keep_clutter=True).encode(paths).records,
        Library().encode(sampled).records,
    )
    for code, part in zip(UNTRAINED, (np.asarray, geometric_part), strict=True):
        firsts = nearest(Geometric(), Rows.of(part(asked)), Rows.of(part(gallery)), 1)[0][:, 0]
        twins = [row == at or is_twin(paths[row], paths[at]) for at, row in enumerate(firsts)]
        own = np.mean(firsts == np.arange(len(firsts)))
        print(f"{code}: its own {own:.1%}, or a twin {np.mean(twins):.1%}")


def names(data: Path, split: str, most: int | None) -> None:
    """ModelNet10 from its class names, each shape in a random one of the 24 poses along axes."""
    chosen = entries(data, "modelnet10", split)[:most]
    labels = np.array([one.label for one in chosen])
    shapes = [turned(one.path, RNG.choice(AXIS_ROTATIONS)) for one in chosen]
    found = Library().classify(shapes, classes=sorted(set(labels.tolist())))
    given = np.array([one.label for one in found])
    print(f"{len(labels)}: right {np.mean(given == labels):.1%}, empty {np.mean(given == ''):.1%}")
    print(
        Counter(f"{a} as {b}" for a, b in zip(labels, given, strict=True) if a != b).most_common(5)
    )


def copies(data: Path, split: str, most: int | None) -> None:
    """Each shape of the Princeton benchmark beside turned, scaled and exported copies."""
    chosen = entries(data, "psb_retrieval", split)
    chosen = sorted(chosen, key=lambda one: one.label)[:most]  # whole classes, of like shapes
    with tempfile.TemporaryDirectory() as scratch:
        for number, entry in enumerate(chosen):
            _write_copies(
                entry.path, Path(scratch, entry.id), (".stl", ".glb", ".obj", ".ply")[number % 4]
            )
        groups = Library().duplicates([*(one.path for one in chosen), scratch])
        made = Counter(path.stem.partition("-")[2] for path in Path(scratch).iterdir())
    stems = [[Path(str(one.name)).stem.partition("-") for one in group] for group in groups]
    found = Counter(
        kind for group in stems for origin, _, kind in group if (origin, "", "") in group
    )
    print(*(f"{kind}: {found[kind]} of {count} found" for kind, count in made.items()), sep="; ")
    pairs = [(a[0], b[0]) for group in stems for a, b in combinations(group, 2)]
    mixed = [pair for pair in pairs if pair[0] != pair[1]]
    print(
        f"{len(mixed)} of {len(pairs)} pairs join different files:",
        sorted({tuple(sorted(one)) for one in mixed}),
    )


def _write_copies(path: Path, stem: Path, suffix: str) -> None:
    def moved(in_units: bool = False) -> trimesh.Trimesh:
        vertices, faces = turned(path)
        scale = RNG.choice([0.1, 1, 25.4, 1000]) if in_units else 10 ** RNG.uniform(-1, 3)
        vertices = (vertices + RNG.normal(size=3)) * scale
        return trimesh.Trimesh(vertices, RNG.permutation(faces), process=False)

    moved().export(f"{stem}-exported{suffix}")
    if len((mesh := moved()).faces) < 8000:
        mesh.subdivide().export(f"{stem}-subdivided.ply")
        return
    # A fit that is not exact makes a copy only at the same size, in some unit.
    moved(in_units=True).export(name := f"{stem}-halved.stl")
    reader, halving, writer = vtkSTLReader(), vtkQuadricDecimation(), vtkSTLWriter()
    reader.SetFileName(name)
    halving.SetInputConnection(reader.GetOutputPort())
    halving.SetTargetReduction(0.5)
    halving.Update()
    writer.SetInputData(halving.GetOutput())
    writer.SetFileName(name)
    writer.Write()


if __name__ == "__main__":
    measures = {one.__name__: one for one in (examples, lidar, bent, clouds, names, copies, cad)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--split", default="test")
    parser.add_argument("--most", type=int, help="shapes, where a set is large")
    options = parser.parse_args()
    measures[options.measure](options.data, options.split, options.most)
