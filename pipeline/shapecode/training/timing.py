"""How fast a model trains, as it is tuned and in plain float32 torch."""

import time
from collections.abc import Callable
from statistics import median
from unittest.mock import patch

import torch
from torch import Tensor

from shapecode.representations.points import networks as points
from shapecode.training.loop import Trainer
from shapecode.training.runtime import Runtime, generator

WARM_UP, SHAPENET_EPOCH = 5, 35_764


def speed_line(
    build: Callable[[Runtime], Trainer], tuned: Runtime, steps: int, profile: bool = False
) -> str:
    """Shapes a second for the trainers that `build` makes, in words."""
    # Our search for neighbours is slow unless compiled, so the peer gets torch's own.
    with patch.object(points, "_mutual_nearest", _nearest_by_cdist):
        theirs = _shapes_a_second(build(Runtime(tuned.device)), steps)
    ours = _shapes_a_second(run := build(tuned), steps, profile)
    return (
        f"batch {run.batch_size}: {ours:.0f} shapes a second, {ours / theirs:.1f} times plain "
        f"float32 torch ({theirs:.0f}); a ShapeNet epoch in {SHAPENET_EPOCH / ours:.1f} s"
    )


def _shapes_a_second(run: Trainer, steps: int, profile: bool = False) -> float:
    shapes, names = run.train, run.step.live.model.names
    weights = {f"{a}>{b}": torch.ones((), device=run.device) for a in names for b in names}
    rows = torch.randint(len(shapes), (steps, run.batch_size), device=shapes.labels.device)

    def seconds(count: int) -> float:
        started = time.perf_counter()
        for step in range(count):
            rng = generator(step)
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


def _nearest_by_cdist(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    distances = torch.cdist(first, second)
    return distances.argmin(dim=2), distances.argmin(dim=1)
