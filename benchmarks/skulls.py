"""`register` on mouse skulls, beside ALPACA's method and trimesh's non-rigid ICP, on one core.

python benchmarks/skulls.py DATA landmarks|mirrors [STEP]

The first 20 skulls by name give the templates, and the others are scored. With STEP, ALPACA, which
is slow, and the test of mirrors take only one skull in so many. The peers need
envs/requirements-peers.txt.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before any library loads

import numpy as np
import open3d
import trimesh
from cpdalp import DeformableRegistration
from open3d.pipelines import registration as rigid

from shapecode.api import load, register
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.landmark_files import read_landmark_file
from shapecode.geometry.mesh import MIRROR, Mesh
from shapecode.matching.registration.shape_space import shape_space
from shapecode.support.types import Array

DEVELOPMENT, TEMPLATES = 20, 5
NICP_FACES = 5000  # it solves a system over all vertices in every step
Peer = Callable[[Mesh, Array, Mesh], Array]


def marks_of(skull: Path) -> Array:
    return read_landmark_file(skull.parents[1] / "LMs" / f"{skull.stem}.mrk.json").places


def most_typical(skulls: list[Path]) -> list[Path]:
    marks = np.stack(list(map(marks_of, skulls)))
    space = shape_space(marks, np.ones(len(marks), bool), marks[0])
    return [skulls[at] for at in np.linalg.norm(space.aligned - space.mean, axis=(1, 2)).argsort()]


def diagonal(mesh: Mesh) -> float:
    return float(np.linalg.norm(np.ptp(mesh.bounds, axis=0)))


def aligned(template: Mesh, target: Mesh) -> tuple[Array, Array, Array]:
    """As ALPACA does by default: the template's motion (4, 4), and both thinned clouds."""
    cell, scale = diagonal(target) / 55, diagonal(target) / diagonal(template)
    clouds, features = [], []
    for points in (template.vertices * scale, target.vertices):
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        clouds.append(cloud := cloud.voxel_down_sample(cell))
        cloud.estimate_normals(open3d.geometry.KDTreeSearchParamHybrid(2 * cell, 30))
        near = open3d.geometry.KDTreeSearchParamHybrid(5 * cell, 100)
        features.append(rigid.compute_fpfh_feature(cloud, near))
    checks = [
        rigid.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        rigid.CorrespondenceCheckerBasedOnDistance(1.5 * cell),
    ]
    start = rigid.registration_ransac_based_on_feature_matching(
        *(*clouds, *features, True, 1.5 * cell),
        *(rigid.TransformationEstimationPointToPoint(False), 3, checks),
        rigid.RANSACConvergenceCriteria(1_000_000, 0.999),
    ).transformation
    to_planes = rigid.TransformationEstimationPointToPlane()
    motion = rigid.registration_icp(*clouds, 0.4 * cell, start, to_planes).transformation
    ours, theirs = np.array(clouds[0].transform(motion).points), np.array(clouds[1].points)
    return motion @ np.diag([scale, scale, scale, 1]), ours, theirs


def projected(places: Array, target: Mesh) -> Array:
    surface = trimesh.Trimesh(target.vertices, target.faces, process=False)
    return surface.nearest.on_surface(places)[0]


def alpaca(template: Mesh, marks: Array, target: Mesh) -> Array:
    motion, ours, theirs = aligned(template, target)
    scale = 25 / np.ptp(theirs, axis=0).max()
    moving = np.r_[ours, trimesh.transform_points(marks, motion)]
    drift = DeformableRegistration(
        X=scale * theirs,
        Y=scale * moving,
        **{"max_iterations": 100, "tolerance": 0.001, "low_rank": True, "alpha": 2, "beta": 2},
    )
    return projected(drift.register()[0][-len(marks) :] / scale, target)


def nonrigid_icp(template: Mesh, marks: Array, target: Mesh) -> Array:
    """From ALPACA's rigid alignment. Each landmark moves as its nearest triangle does."""
    motion = aligned(template, target)[0]
    fine = open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(trimesh.transform_points(template.vertices, motion)),
        open3d.utility.Vector3iVector(template.faces),
    ).simplify_quadric_decimation(NICP_FACES)
    coarse = trimesh.Trimesh(np.array(fine.vertices), np.array(fine.triangles))
    coarse = max(coarse.split(only_watertight=False, repair=False), key=lambda piece: piece.area)
    goal = trimesh.Trimesh(target.vertices, target.faces, process=False)
    places = trimesh.transform_points(marks, motion)
    nearest, _, faces = coarse.nearest.on_surface(places)
    weights = trimesh.triangles.points_to_barycentric(coarse.triangles[faces], nearest)
    laid = trimesh.registration.nricp_amberg(coarse.copy(), goal)
    moved = np.einsum("nc,nck->nk", weights, laid[coarse.faces[faces]])
    return projected(moved + places - nearest, target)


def landmarks(templates: list[Path], targets: list[Path], step: int) -> None:
    def ours(count: int) -> list[Array]:
        first, *others = ((one, marks_of(one)) for one in templates[:count])
        done = register(first[0], targets, landmarks=first[1], also=others)
        fits = done.specimens.values()
        assert not any(one.mirrored or one.failed for one in fits), "a skull failed or was mirrored"
        return list(done.landmarks.values())

    def theirs(peer: Peer, every: int) -> list[Array]:
        template, marks = load(templates[0]).mesh, marks_of(templates[0])
        return [peer(template, marks, load(one).mesh) for one in targets[::every]]

    print(f"{len(targets)} skulls; templates {[one.stem for one in templates]}")
    for name, every, run in [
        ("register, one template", 1, lambda: ours(1)),
        ("register, five templates", 1, lambda: ours(TEMPLATES)),
        ("trimesh's non-rigid ICP, one template", 1, lambda: theirs(nonrigid_icp, 1)),
        ("ALPACA's method, one template", step, lambda: theirs(alpaca, step)),
    ]:
        started, found = time.process_time(), run()
        seconds = (time.process_time() - started) / len(found)
        truth = list(map(marks_of, targets[::every]))
        errors = np.linalg.norm(np.subtract(found, truth), axis=2).mean(axis=1)
        print(
            f"{name}: {errors.mean():.3f} mm on {len(errors)} skulls, worst {errors.max():.3f}; "
            f"{errors[:: step // every].mean():.3f} on ALPACA's; {seconds:.1f} CPU s a skull",
            flush=True,
        )


def half(skull: Path, side: int) -> Mesh:
    """A real half skull is handed, as a hip bone is."""
    mesh = load(skull).mesh
    beyond = mesh.triangles.mean(axis=1)[:, 0] - np.median(marks_of(skull)[:, 0])
    return mesh.with_faces(side * beyond > 0)


def mirrors(template: Path, targets: list[Path]) -> None:
    def moved(mesh: Mesh, name: str, reflect: bool = False) -> tuple[Array, Array]:
        shuffled = disguise(mesh, name, 0)[0]
        return shuffled.vertices * (MIRROR if reflect else 1), shuffled.faces

    for name, source, make in [
        ("other halves", half(template, 1), lambda one: moved(half(one, -1), one.stem)),
        ("the same halves", half(template, 1), lambda one: moved(half(one, 1), one.stem)),
        (
            "reflected skulls",
            load(template).mesh,
            lambda one: moved(load(one).mesh, one.stem, True),
        ),
    ]:
        fits = register(source, map(make, targets)).specimens.values()
        found = sum(one.mirrored for one in fits), sum(one.failed for one in fits)
        print(f"{name}: of {len(fits)}, {found[0]} are reflected and {found[1]} fail", flush=True)


if __name__ == "__main__":
    open3d.utility.random.seed(0)
    every = sorted(Path(sys.argv[1]).glob("Mouse_Models/Models/*.ply"))
    chosen = most_typical(every[:DEVELOPMENT])[:TEMPLATES]
    held_out, stride = every[DEVELOPMENT:], int(sys.argv[3]) if sys.argv[3:] else 1
    if sys.argv[2] == "landmarks":
        landmarks(chosen, held_out, stride)
    else:
        mirrors(chosen[0], held_out[::stride])
