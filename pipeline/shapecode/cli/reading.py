"""inspect and rasterise, which show what is read from shape files."""

import json
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.cli.outputs import Refusals, list_files
from shapecode.geometry.frame import upright_rotation
from shapecode.representations.settings import default_rasters
from shapecode.representations.shapes import formats_of, rasterise_shape
from shapecode.shape import GridShape, MeshShape, Shape
from shapecode.shape.loading import load
from shapecode.shape.tasks import Job, map_jobs
from shapecode.support.files import Refuse, as_text
from shapecode.support.notes import tell_left_out
from shapecode.support.parallel import core_count
from shapecode.support.types import Array, Json

FILES_PER_WORKER = 100  # fewer take less time than starting one does


def run(command: str, paths: list[Path], **options: Any) -> int:
    """Run `inspect` or `rasterise` on files and folders. Gives the exit status."""
    refuse = Refusals()
    jobs = [Job((str(path),)) for path in list_files(paths, refuse)]
    globals()[command](jobs, refuse, **options)
    return refuse.exit_status


def inspect(jobs: list[Job], refuse: Refuse, as_json: bool, keep_clutter: bool) -> None:
    """Print what each file holds, as text or as a line of JSON."""
    for at, shape in map_jobs("inspect", partial(_read, keep_clutter), jobs, refuse):
        path, facts = as_text(str(jobs[at].sources[0])), _facts(shape)
        if as_json:
            left_out = {"left_out": shape.left_out} if shape.left_out else {}
            print(json.dumps({"path": path} | facts | left_out))
        else:
            print(f"{path}: {', '.join(_in_words(*fact) for fact in facts.items())}")


def rasterise(
    jobs: list[Job],
    refuse: Refuse,
    output: Path,
    up: str | None,
    front: str | None,
    keep_clutter: bool,
) -> None:
    """Write each shape's voxels, points and views under `output`."""
    from shapecode.storage.rasters import write_store  # Zarr is slow to load

    upright_rotation(up or "y", front)  # so that axes which clash are refused at once
    work = partial(_rasterise, up, front, keep_clutter)
    workers = min(core_count(), len(jobs) // FILES_PER_WORKER)
    done = map_jobs("rasterise", work, jobs, refuse, workers)
    shapes = ((as_text(str(jobs[at].sources[0])), made) for at, made in done)
    # With nothing to store, an earlier store at the same path is left alone.
    if first := next(shapes, None):
        write_store(output, chain([first], shapes), default_rasters())


def _read(keep_clutter: bool, job: Job) -> Shape:
    shape = load(job.sources[0], keep_clutter, formats_of(default_rasters()))
    tell_left_out(shape.path, shape.left_out)
    return shape


def _rasterise(up: str | None, front: str | None, keep_clutter: bool, job: Job) -> dict[str, Array]:
    shape = _read(keep_clutter, job)
    rotation = upright_rotation(shape.up_unless(up, front) or "y", front)
    return rasterise_shape(shape, rotation, default_rasters())


def _facts(shape: Shape) -> Json:
    if isinstance(shape, MeshShape):
        counts = {"vertices": len(shape.mesh.vertices), "faces": len(shape.mesh.faces)}
        declared = {"up": shape.up} if shape.up else {}
        return counts | {"area": shape.mesh.area, "bounds": shape.mesh.bounds.tolist()} | declared
    if (points := shape.cloud) is not None:
        count = len(points) if shape.kept is None else int(shape.kept.sum())
        return {shape.kind: count, "bounds": [points.min(0).tolist(), points.max(0).tolist()]}
    raster = np.asarray(shape.data)
    count = int(raster.sum()) if isinstance(shape, GridShape) else len(raster)
    return {shape.kind: count, "grid": list(raster.shape)}


def _in_words(name: str, value: Any) -> str:
    match name, value:
        case "bounds", [low, high]:
            # A survey's coordinates are far larger than what they span.
            size, span = np.abs([low, high]).max(), np.subtract(high, low).max()
            digits = 6 + max(int(np.log10(size / span)), 0)
            low, high = (", ".join(f"{x:.{digits}g}" for x in corner) for corner in (low, high))
            return f"bounds ({low}) to ({high})"
        case "grid", sides:
            return f"grid {' × '.join(map(str, sides))}"
        case "up", axis:
            return f"up {axis}"
        case "area", area:
            return f"area {area:.6g}"
    return f"{value} {name}"
