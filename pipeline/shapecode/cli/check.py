"""check: whether this machine's GPU trains rightly, and how fast. It needs no data."""

import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from shapecode.datasets.generated import BUILDERS
from shapecode.geometry.primitives import join
from shapecode.representations.shapes import Rasters, rasterise_shape
from shapecode.runner.settings import resolve_settings
from shapecode.shape.loading import load
from shapecode.support.errors import ShapecodeError
from shapecode.training.devices import STEPS_WORTH_COMPILING, pick_runtime, runtime_name
from shapecode.training.fitting import build_trainer
from shapecode.training.runtime import CPU, Runtime
from shapecode.training.shapes import Shapes
from shapecode.training.timing import speed_line

TRAINED, VALIDATED, EPOCHS = 64, 16, 3
AGREEMENT = 0.02


def run(device: str, width: int, steps: int) -> int:
    """Train the paper's model on generated shapes, and print figures that can be sent to us."""
    if min(width, steps) < 1:
        raise ShapecodeError("--width and --steps must be at least 1")
    tuned = pick_runtime(device, "auto", "auto", may_mix=True, steps=STEPS_WORTH_COMPILING)
    print(f"shapecode {version('shapecode')}, torch {torch.__version__}")
    print(
        f"{runtime_name(tuned)}, {'' if tuned.compiled else 'not '}compiled; width {width}",
        flush=True,
    )
    settings = resolve_settings({"study": "paper", "model": {"width": width}})
    plan, rasters = settings.plan("joint"), settings.used_rasters
    plan = plan.changed(training=plan.training.changed(epochs=EPOCHS, min_epoch_steps=steps))
    train, validation = (
        _generated(seeds, rasters)
        for seeds in (range(TRAINED), range(TRAINED, TRAINED + VALIDATED))
    )
    build = partial(build_trainer, plan, rasters, train, validation)

    with torch.no_grad():
        ours, theirs = (
            build(Runtime(one)).step.average(validation.batch(torch.arange(4), one)).as_numbers()
            for one in (tuned.device, CPU)
        )
    gap = max(abs(ours[term] / theirs[term] - 1) for term in ours if "reconstruction" in term)
    print(f"its losses differ from the CPU's by up to {gap:.2%}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        record = build(tuned).fit(Path(scratch, "state.pt"), "train")
    first, last = (
        sum(
            value
            for at, kind, term, value in record.history
            if (at, kind) == (epoch, "train") and "reconstruction" in term
        )
        for epoch in (1, EPOCHS)
    )
    print(f"in {record.step} steps, the reconstruction loss went from {first:.3f} to {last:.3f}")
    print(speed_line(build, tuned, steps))
    if tuned.device.type == "cuda":
        print(f"peak GPU memory: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
    if not (gap <= AGREEMENT and last < first):
        raise ShapecodeError("this device does not train as a CPU does; please report these lines")
    return 0


def _generated(seeds: range, rasters: Rasters) -> Shapes:
    builders, made = list(BUILDERS.values()), []
    for seed in seeds:
        solids = builders[seed % len(builders)](np.random.default_rng(seed)).solids
        made.append(rasterise_shape(load(join(solids), True), np.eye(3), rasters))
    stacked = {name: torch.from_numpy(np.stack([one[name] for one in made])) for name in rasters}
    return Shapes(stacked, torch.tensor(seeds) % len(builders))
