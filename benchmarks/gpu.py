"""Training on a GPU machine that has only torch, numpy, zarr and pydantic: see docs/development.md.

python benchmarks/gpu.py pack results/open packed.npz    # where shapecode is installed
python benchmarks/gpu.py speed packed.npz [--profile]
python benchmarks/gpu.py train packed.npz joint FOLDER   # stop it at any time; it resumes
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor

from shapecode.representations.points import networks as points
from shapecode.training.devices import pick_runtime, runtime_name
from shapecode.training.fitting import build_trainer
from shapecode.training.loop import Trainer
from shapecode.training.runtime import Runtime, generator
from shapecode.training.settings import TrainingPlan
from shapecode.training.shapes import Shapes

SHAPENET_EPOCH = 35_764
SPLITS = ("train", "validation", "test")
WARM_UP = 5


def pack(results: Path, packed: Path) -> None:
    """A run's rasters and ready codes, in half precision, with the `paper` study's settings."""
    import pandas as pd

    from shapecode.runner.settings import resolve_settings
    from shapecode.storage.codes import read_codes
    from shapecode.storage.rasters import RasterStore
    from shapecode.storage.records import read_rows

    store, shapes = RasterStore(results / "rasters.zarr"), read_rows(results / "metrics/split.csv")
    arrays: dict[str, Any] = {
        name: store.read(name, store.rows_of(shapes.id)) for name in store.rasters
    }
    arrays["points"] = arrays["points"].astype(np.float16)
    teacher_codes = read_codes(results / "library/shapes/ready.h5")
    table = pd.DataFrame(teacher_codes.means["ready"], teacher_codes.ids).reindex(
        shapes.id, fill_value=0
    )
    arrays["teacher_codes"] = table.to_numpy(np.float16)
    paper = resolve_settings({"study": "paper"})
    plans = {name: paper.plan(name).model_dump() for name in paper.variants}
    settings = json.dumps({"plans": plans, "rasters": store.rasters})
    labels = np.unique(shapes.label.to_numpy(str), return_inverse=True)[1]
    np.savez_compressed(
        packed, settings=settings, labels=labels, splits=shapes.split.to_numpy(str), **arrays
    )
    print(f"{packed.stat().st_size / 2**20:.0f} MiB")


def unpack(packed: Path, width: int | None) -> tuple[dict[str, Any], list[Shapes]]:
    arrays = dict(np.load(packed))
    settings = json.loads(str(arrays["settings"]))
    for plan in settings["plans"].values():
        plan["model"]["width"] = width or plan["model"]["width"]
    arrays |= {name: arrays[name].astype(np.float32) for name in ("points", "teacher_codes")}
    masks = [arrays["splits"] == split for split in SPLITS]
    tables = [
        {
            name: torch.from_numpy(arrays[name][rows])
            for name in [*settings["rasters"], "labels", "teacher_codes"]
        }
        for rows in masks
    ]
    return settings, [
        Shapes(labels=table.pop("labels"), teacher_codes=table.pop("teacher_codes"), rasters=table)
        for table in tables
    ]


def build(
    settings: dict[str, Any],
    splits: list[Shapes],
    variant: str,
    runtime: Runtime,
    seed: int = 0,
    **changes: int,
) -> Trainer:
    plan = TrainingPlan(**settings["plans"][variant])
    plan = plan.changed(seed=seed, training=plan.training.changed(**changes))
    return build_trainer(plan, settings["rasters"], splits[0], splits[1], runtime)


def shapes_a_second(run: Trainer, steps: int, profile: bool = False) -> float:
    shapes, names = run.train, run.step.live.model.names
    weights = {f"{a}>{b}": torch.ones((), device=run.device) for a in names for b in names}
    rows = torch.randint(len(shapes), (steps, run.batch_size), device=shapes.labels.device)

    def seconds(count: int) -> float:
        started = time.perf_counter()
        for step in range(count):
            rng = generator(step, device=run.device)
            terms = run.step(
                shapes.batch(rows[step % steps], run.device), weights, rng, step, count
            )
        terms["embedding"].item()  # waits for the GPU
        return time.perf_counter() - started

    seconds(WARM_UP)
    if profile:
        with torch.profiler.profile() as trace:
            seconds(WARM_UP)
        order = f"self_{run.device.type}_time_total"
        print(trace.key_averages().table(sort_by=order, row_limit=30, max_name_column_width=90))
    return steps * run.batch_size / median(seconds(steps) for _ in range(3))


def nearest_by_cdist(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    distances = torch.cdist(first, second)
    return distances.argmin(dim=2), distances.argmin(dim=1)


def speed(
    packed: Path, variant: str, width: int | None, batches: list[int], steps: int, profile: bool
) -> None:
    settings, splits = unpack(packed, width)
    tuned = pick_runtime("auto", "auto", "always", mix_on_cpu=True)
    width = settings["plans"][variant]["model"]["width"]
    print(f"{runtime_name(tuned)}, {variant} at width {width}")
    for size in batches:
        # Our search for neighbours is slow unless compiled, so the peer gets torch's own.
        with patch.object(points, "_mutual_nearest", nearest_by_cdist):
            plain = build(settings, splits, variant, Runtime(tuned.device), batch_size=size)
            theirs = shapes_a_second(plain, steps)
        run = build(settings, splits, variant, tuned, batch_size=size)
        ours = shapes_a_second(run, steps, profile)
        print(
            f"batch {size}: {ours:.0f} shapes a second, {ours / theirs:.1f} times plain float32 "
            f"torch ({theirs:.0f}); a ShapeNet epoch in {SHAPENET_EPOCH / ours:.1f} s",
            flush=True,
        )


def train(packed: Path, variant: str, folder: Path, width: int | None, epochs: int | None) -> None:
    settings, splits = unpack(packed, width)
    runtime = pick_runtime("auto", "auto", "auto", mix_on_cpu=False)
    run = build(settings, splits, variant, runtime, **({"epochs": epochs} if epochs else {}))
    record = run.fit(folder / f"{variant}.pt", variant)
    print(f"{record.seconds / 60:.1f} minutes on {' and '.join(record.hardware)}")
    # The last average, not the best epoch's, as the linear layer is kept only for that.
    totals: dict[str, float] = {}
    with torch.no_grad():
        for batch in splits[2].batches(1, run.device):
            for name, right in run.step.average(batch).accuracy.items():
                totals[name] = totals.get(name, 0) + right.item()
    print(
        "test accuracy of the linear layer:",
        {k: f"{v / len(splits[2]):.2%}" for k, v in totals.items()},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    packing, timing, training = (
        commands.add_parser(work.__name__) for work in (pack, speed, train)
    )
    packing.add_argument("results", type=Path)
    for command, work in ((packing, pack), (timing, speed), (training, train)):
        command.add_argument("packed", type=Path)
        command.set_defaults(work=work)
    for command in (timing, training):
        command.add_argument("--width", type=int, help="default: the paper study's")
    timing.add_argument("--batches", type=int, nargs="+", default=[16, 128])
    timing.add_argument("--variant", default="joint")
    timing.add_argument("--steps", type=int, default=100)
    timing.add_argument("--profile", action="store_true")
    training.add_argument("variant")
    training.add_argument("folder", type=Path)
    training.add_argument("--epochs", type=int)
    options = vars(parser.parse_args())
    options.pop("work")(**options)
