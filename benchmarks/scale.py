"""Rehearse the `paper` study at ShapeNet's size, on reused ModelNet meshes.

python benchmarks/scale.py DIR SCRATCH [EVERY]

DIR holds ModelNet10, shrec17/all.csv, ShapeNetPart's lists and KeypointNet's annotations. With
EVERY, only one shape in so many is used. SCRATCH needs 15 GB. The model is narrow and trains for
one epoch, and each head for 20 steps. A second training job, at the paper's width, is stopped after
its first steps.
"""

import io
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from shapecode.geometry.frame import to_frame, upright_rotation
from shapecode.geometry.sampling import sample_surface
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.support.types import Array
from shapecode.support.usage import read_usage

REUSED = 500  # evenly spread over the smaller half of the files
PARTS = "shapenetcore_partanno_segmentation_benchmark_v0"
NARROW = {
    "variants": ["refined"],
    "model": {"width": 2},
    "refined": {"epochs": 1, "batch_size": 64, "teacher": 0, "paper_heads": True},
    "classifier": {"epochs": 1, "batch_size": 64},
    "library": {"codes": ["geometric"], "sets": []},
    **{name: {"steps": 20} for name in ("completion", "point_code", "segmentation")},
    "correspondence": {"steps": 20, "sets": ["keypointnet"]},
    "compute": {"shards": 8},
}
TARGETS = ["tsne/refined", "retrieval/refined", "completion"]
TARGETS += [
    f"{task}/{head}"
    for task in ("segmentation", "correspondence/keypointnet")
    for head in ("refined", LOCAL)
]


def lay_out_annotations(data: Path, folder: Path, clouds: list[Array], every: int) -> None:
    """The real lists and keypoints, on reused clouds whose parts are bands of height."""
    (shared := folder / "clouds").mkdir()
    for at, points in enumerate(clouds):
        rows = np.c_[points, points, np.digitize(points[:, 1], [-0.15, 0, 0.15])]
        np.savetxt(shared / f"{at}.txt", rows, "%.6f")
        sizes = f"WIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}"
        header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n{sizes}\nDATA ascii"
        np.savetxt(shared / f"{at}.pcd", points, "%.6f", header=header, comments="")

    def link(path: Path, at: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a few shapes are listed twice
        path.hardlink_to(shared / f"{at % len(clouds)}{path.suffix}")

    shutil.copytree(data / PARTS, parts := folder / f"{PARTS}_normal")
    for listing in (parts / "train_test_split").iterdir():
        listing.write_text(json.dumps(entries := json.loads(listing.read_text())[::every]))
        for at, entry in enumerate(entries):
            link(parts / f"{entry.partition('/')[2]}.txt", at)
    shutil.copytree(
        data / "KeypointNet/annotations", listings := folder / "KeypointNet/annotations"
    )
    for name in ("airplane", "chair"):
        for at, one in enumerate(json.loads((listings / f"{name}.json").read_text())[::every]):
            link(folder / f"KeypointNet/pcds/{one['class_id']}/{one['model_id']}.pcd", at)


def lay_out(data: Path, folder: Path, every: int) -> None:
    """Each copy gets a speck of its own outside its box, or it would be dropped as a duplicate."""
    paths = sorted(find_meshes(data / "ModelNet10"), key=lambda path: path.stat().st_size)
    texts, clouds, rng = [], [], np.random.default_rng(0)
    for path in paths[: len(paths) // 2 : max(len(paths) // 2 // REUSED, 1)]:
        mesh, text = to_frame(read_mesh(path), upright_rotation("z")), io.StringIO()
        np.savetxt(text, mesh.vertices, "v %.6f %.6f %.6f")
        np.savetxt(text, mesh.faces + 1, "f %d %d %d")
        texts.append((text.getvalue(), len(mesh.vertices)))
        clouds.append(sample_surface(mesh.triangles, 2700, rng)[0])
    rows = pd.read_csv(data / "shrec17/all.csv", dtype=str)[::every]
    rows = rows[rows.synsetId.isin(rows.synsetId[rows.split == "train"])]
    (folder / "shrec17").mkdir(parents=True, exist_ok=True)
    write_rows(folder / "shrec17/all.csv", rows)
    lay_out_annotations(data, folder, clouds, every)
    for index, row in enumerate(rows.itertuples()):
        (text, last), (x, y, z) = texts[index % len(texts)], rng.uniform(0.5, 0.7, 3)
        speck = f"v {x} {y} {z}\nv {x - 0.01} {y} {z}\nv {x} {y - 0.01} {z}\n"
        models = folder / "ShapeNetCore.v2" / row.synsetId / row.modelId / "models"
        models.mkdir(parents=True, exist_ok=True)
        (models / "model_normalized.obj").write_text(
            f"{text}{speck}f {last + 1} {last + 2} {last + 3}\n"
        )


def workflow(folder: Path, settings: dict[str, object], *words: str) -> list[str]:
    shared = {"study": "paper", "data": ".", "downloads": {"enabled": False}}
    (folder / "settings.json").write_text(json.dumps(shared | settings))
    flags = ["--cores", "1", "--configfile", "settings.json"]
    return [sys.executable, "-m", "shapecode.cli.main", "run", *words, *flags]


def first_steps_megabytes(folder: Path) -> float:
    """Peak memory of training at the paper's width, up to its first line of progress."""
    words = workflow(
        folder, {"compute": NARROW["compute"]}, "results/paper/variants/joint/model.safetensors"
    )
    (log := folder / "results/paper/logs/train/joint.log").unlink(missing_ok=True)
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL) as run:
        while not (log.exists() and " steps" in log.read_text()):
            assert run.poll() is None, "training ended before its first steps"
            time.sleep(1)
        job = max(
            psutil.Process(run.pid).children(recursive=True), key=lambda one: one.memory_info().rss
        )
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{job.pid}/status").read_text())[0]
        job.kill()
        run.communicate()
    return int(peak) * 1024 / 1e6


def rehearse(data: Path, folder: Path, every: int) -> dict[str, str]:
    if not folder.exists():  # a second run resumes
        lay_out(data, folder, every)
    results = folder / "results/paper"
    targets = [f"results/paper/metrics/{name}.csv" for name in TARGETS]
    subprocess.run(workflow(folder, NARROW, *targets), cwd=folder, check=True, stdout=sys.stderr)
    cells = {"shapes": f"{len(read_rows(results / 'metrics/split.csv')):,}"}
    for stage, jobs in read_usage(results / "logs").items():
        _, processor, megabytes = zip(*jobs, strict=True)
        cells[stage] = f"{sum(processor):.0f} CPU s, {max(megabytes):,.0f} MB"
    cells["files in results"] = f"{sum(path.is_file() for path in results.rglob('*')):,}"
    cells["train at width 64, first steps"] = f"{first_steps_megabytes(folder):,.0f} MB"
    started = time.perf_counter()
    subprocess.run(workflow(folder, {}, "--dry-run"), cwd=folder, check=True, capture_output=True)
    return cells | {"planning the whole study": f"{time.perf_counter() - started:.1f} s"}


if __name__ == "__main__":
    stride = int(sys.argv[3]) if sys.argv[3:] else 1
    for row in rehearse(Path(sys.argv[1]), Path(sys.argv[2], f"every{stride}"), stride).items():
        print("|", " | ".join(row), "|")
