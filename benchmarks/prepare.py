"""From a file to all three representations: ours, Open3D's, and trimesh's with Embree."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import open3d
import trimesh
from scipy.ndimage import binary_fill_holes
from trimesh.ray.ray_pyembree import RayMeshIntersector

from shapecode.datasets.catalogue import REMOVED
from shapecode.geometry.cameras import camera_axes, half_width
from shapecode.geometry.neighbours import chamfer
from shapecode.geometry.rendering import shrink
from shapecode.metrics.likeness import intersection_over_union, psnr
from shapecode.representations.settings import default_rasters
from shapecode.representations.shapes import rasterise_shape
from shapecode.representations.views import raster as views
from shapecode.shape.loading import load
from shapecode.storage.records import write_rows
from shapecode.support.types import Array

Row = tuple[str, str, str]
RASTERS = default_rasters()
SIDE, COUNT = RASTERS["voxels"]["resolution"], RASTERS["points"]["count"]
PIXELS = RASTERS["views"]["size"] * views.SUPERSAMPLING
CAMERAS = [
    camera_axes(turn, RASTERS["views"]["elevation"]) for turn in RASTERS["views"]["azimuths"]
]
# The least agreement with ours, as medians over the files.
MIN_IOU, MAX_CHAMFER, MIN_PSNR = 0.8, 0.07, 35


def camera_rays() -> Array:
    """(views, rows, columns, 6): origins and directions. Made once, so no peer pays for them."""
    steps = (np.arange(PIXELS) - (PIXELS - 1) / 2) * 2 * half_width(CAMERAS) / PIXELS
    origins = np.stack(
        [steps[:, None] * x - steps[:, None, None] * y + 2 * z for x, y, z in CAMERAS]
    )
    directions = np.broadcast_to(-np.stack(CAMERAS)[:, None, None, 2], origins.shape)
    return np.concatenate([origins, directions], axis=3).astype(np.float32)


RAYS = camera_rays()


def lit(normals: Array, hit: Array) -> Array:
    facing = np.abs(np.einsum("vrcx,vrcx->vrc", normals, RAYS[..., 3:]))
    images = hit * (views.AMBIENT + (1 - views.AMBIENT) * facing)
    return np.rint([255 * shrink(image, views.SUPERSAMPLING) for image in images]).astype(np.uint8)


def ours(path: Path) -> dict[str, Array]:
    return rasterise_shape(load(path), np.eye(3), RASTERS)


def by_open3d(path: Path) -> dict[str, Array]:
    mesh = open3d.io.read_triangle_mesh(str(path)).remove_unreferenced_vertices()
    box = mesh.get_axis_aligned_bounding_box()
    mesh.translate(-box.get_center()).scale(0.99999 / box.get_max_extent(), np.zeros(3))
    cells = open3d.geometry.VoxelGrid.create_from_triangle_mesh_within_bounds(
        mesh, 1 / SIDE, np.full(3, -0.5), np.full(3, 0.5)
    )
    grid = np.zeros((SIDE,) * 3, bool)
    grid[tuple(np.clip([cell.grid_index for cell in cells.get_voxels()], 0, SIDE - 1).T)] = True
    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(mesh))
    hits = scene.cast_rays(open3d.core.Tensor.from_numpy(RAYS), nthreads=1)
    return {
        "voxels": binary_fill_holes(grid),
        "points": np.asarray(mesh.sample_points_uniformly(COUNT).points),
        "views": lit(hits["primitive_normals"].numpy(), np.isfinite(hits["t_hit"].numpy())),
    }


def by_trimesh(path: Path) -> dict[str, Array]:
    mesh = trimesh.load_mesh(path, process=False)
    mesh.apply_translation(-mesh.bounds.mean(axis=0)).apply_scale(0.99999 / mesh.extents.max())
    # trimesh centres its cells on multiples of their size.
    shifted = mesh.copy().apply_translation(np.full(3, 0.5 - 0.5 / SIDE))
    cells = np.rint(shifted.voxelized(1 / SIDE).points * SIDE).astype(int)
    grid = np.zeros((SIDE,) * 3, bool)
    grid[tuple(cells.clip(0, SIDE - 1).T)] = True
    faces = RayMeshIntersector(mesh).intersects_first(*np.split(RAYS.reshape(-1, 6), 2, axis=1))
    faces = faces.reshape(RAYS.shape[:3])
    images = lit(mesh.face_normals[faces], faces >= 0)
    return {"voxels": binary_fill_holes(grid), "points": mesh.sample(COUNT), "views": images}


def timed(
    work: Callable[[Path], dict[str, Array]], paths: list[Path]
) -> tuple[float, dict[str, Array]]:
    work(min(paths, key=os.path.getsize))  # compiling and importing are not counted
    started = time.process_time()
    made = [work(path) for path in paths]
    seconds = time.process_time() - started
    return seconds / len(paths), {name: np.stack([one[name] for one in made]) for name in RASTERS}


def against_peers(kind: str, paths: list[Path]) -> Iterator[Row]:
    mine, expected = timed(ours, paths)
    for peer, work in (("Open3D", by_open3d), ("trimesh with Embree", by_trimesh)):
        theirs, made = timed(work, paths)
        measures = {"voxels": intersection_over_union, "points": chamfer, "views": psnr}
        iou, apart, decibels = (
            np.median(measure(expected[name], made[name])) for name, measure in measures.items()
        )
        agreement = f"IoU {iou:.2f}, Chamfer {apart:.3f}, PSNR {decibels:.0f}"
        if iou < MIN_IOU or apart > MAX_CHAMFER or decibels < MIN_PSNR:
            sys.exit(f"{peer} does not agree with ours: {agreement}")
        work_name = f"file to rasters, {len(paths)} {kind} meshes ({1000 * mine:.1f} ms each)"
        yield work_name, f"{peer} ({agreement})", f"{theirs / mine:.1f} times faster"


def shard_jobs(folder: Path, catalogue: Path, shards: int) -> tuple[float, float]:
    """Wall seconds and the largest peak memory of all shards' jobs, run at once."""
    started, jobs = time.perf_counter(), []
    for shard in range(shards):
        flags = {"catalogue": catalogue, "shard": shard, "shards": shards}
        flags |= {"part": folder / f"{shard}.zarr", "outcomes": folder / f"{shard}.csv"}
        words = [word for flag, value in flags.items() for word in (f"--{flag}", str(value))]
        words += ["--earlier", str(folder / "none"), str(folder / "none")]
        words += ["--settings", json.dumps(RASTERS)]
        stage = "shapecode.studies.unicode.data.stages:rasterise_shard"
        command = [sys.executable, "-m", "shapecode.support.command", stage, *words]
        jobs.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    ended = [os.wait4(job.pid, 0) for job in jobs]
    if any(status for _, status, _ in ended):
        sys.exit("a rasterising job failed")
    return time.perf_counter() - started, max(usage.ru_maxrss for *_, usage in ended)


def on_two_cores(paths: list[Path]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, catalogue = Path(name), Path(name, "catalogue.csv")
        mixed = np.random.default_rng(0).permutation(list(map(str, paths)))
        write_rows(
            catalogue, {"id": mixed, "path": mixed, "up": "z", "front": "-y", "clutter": REMOVED}
        )
        (one, whole), (two, half) = (shard_jobs(folder, catalogue, n) for n in (1, 2))
    work = f"rasterising {len(paths):,} meshes"
    yield f"{work} on 2 cores", "on 1 core", f"{one / two:.2f} times faster"
    yield f"peak memory of {work}", "of half as many", f"{whole / half:.2f} times as much"


def command_seconds(paths: list[Path], cores: int) -> float:
    """From the start of `shapecode rasterise` to its finished store."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "shapecode.cli.main", "rasterise", *map(str, paths)]
        started = time.perf_counter()
        subprocess.run(
            [*command, "-o", f"{folder}/a.zarr"],
            env=os.environ | {"OMP_NUM_THREADS": str(cores)},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return time.perf_counter() - started


def whole_command(paths: list[Path]) -> Iterator[Row]:
    """`paths` are in order of size. The peer is timed on every sixth, to spare minutes."""
    started, some = time.process_time(), paths[3::6]
    for path in some:
        by_open3d(path)
    theirs = (time.process_time() - started) * len(paths) / len(some)
    for cores in (1, 2):
        mine = command_seconds(paths, cores)
        work = f"`shapecode rasterise` on {cores} core(s), {len(paths):,} meshes ({mine:.0f} s)"
        yield (
            work,
            "Open3D on 1 core, with no start and no store",
            f"{theirs / mine:.1f} times faster",
        )
