"""Training on a GPU machine that has only torch, numpy, zarr and pydantic: see docs/development.md.

python benchmarks/gpu.py pack results/open packed.npz    # where shapecode is installed
python benchmarks/gpu.py speed packed.npz [--profile]
python benchmarks/gpu.py train packed.npz joint FOLDER   # stop it at any time; it resumes
"""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from shapecode.training.devices import pick_runtime, runtime_name
from shapecode.training.fitting import build_trainer
from shapecode.training.loop import Trainer
from shapecode.training.runtime import Runtime
from shapecode.training.settings import TrainingPlan
from shapecode.training.shapes import Shapes
from shapecode.training.timing import speed_line

SPLITS = ("train", "validation", "test")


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


def speed(
    packed: Path, variant: str, width: int | None, batches: list[int], steps: int, profile: bool
) -> None:
    settings, splits = unpack(packed, width)
    tuned = pick_runtime("auto", "auto", "always", may_mix=True, steps=steps)
    width = settings["plans"][variant]["model"]["width"]
    print(f"{runtime_name(tuned)}, {variant} at width {width}")
    for size in batches:
        trainer = partial(build, settings, splits, variant, batch_size=size)
        print(speed_line(trainer, tuned, steps, profile), flush=True)


def train(packed: Path, variant: str, folder: Path, width: int | None, epochs: int | None) -> None:
    settings, splits = unpack(packed, width)
    recipe = settings["plans"][variant]["training"]
    steps = (epochs or recipe["epochs"]) * len(splits[0]) // recipe["batch_size"]
    runtime = pick_runtime("auto", "auto", "auto", recipe["cpu_bfloat16"], steps)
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
