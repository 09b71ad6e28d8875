"""Chamfer distance and a whole training step, on one CPU thread."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from shapecode.geometry.frame import upright_rotation
from shapecode.representations.points import networks as points
from shapecode.representations.shapes import rasterise_shape
from shapecode.runner.settings import resolve_settings
from shapecode.shape.loading import load
from shapecode.training.model import build_model
from shapecode.training.objective import Objective
from shapecode.training.runtime import CPU, Runtime, generator
from shapecode.training.settings import NetworkSettings, Recipe, Variant
from shapecode.training.shapes import Shapes
from shapecode.training.step import Step

Row = tuple[str, str, str]
SETTINGS = resolve_settings({"study": "open"}).plain()
BATCH = SETTINGS["training"]["batch_size"]


def seconds(work: Callable[[], object], repeats: int = 7) -> float:
    work()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return float(np.median(times))


def load_shapes(paths: list[Path]) -> Shapes:
    each = [
        rasterise_shape(load(path), upright_rotation("z"), SETTINGS["rasters"]) for path in paths
    ]
    rasters = {name: torch.from_numpy(np.stack([one[name] for one in each])) for name in each[0]}
    return Shapes(rasters, torch.arange(len(paths)) % 10)


def by_cdist(decoded: Tensor, truth: Tensor) -> Tensor:
    distances = torch.cdist(decoded, truth)
    return distances.amin(dim=2).mean() + distances.amin(dim=1).mean()


def by_tree(decoded: Tensor, truth: Tensor) -> Tensor:
    total, clouds = torch.zeros(()), torch.arange(len(truth))[:, None]
    for ours, theirs in ((decoded, truth), (truth, decoded)):
        pairs = zip(ours.detach().numpy(), theirs.detach().numpy(), strict=True)
        nearest = torch.from_numpy(np.stack([KDTree(b).query(a)[1] for a, b in pairs]))
        total = total + (ours - theirs[clouds, nearest]).norm(dim=2).mean()
    return total


def chamfer_rows(shapes: Shapes) -> Iterator[Row]:
    decoded, truth = shapes.rasters["points"][: 2 * BATCH].clone().chunk(2)
    decoded.requires_grad_()

    def both_ways(distance: Callable[[Tensor, Tensor], Tensor]) -> tuple[Tensor, Tensor]:
        value = distance(decoded, truth)
        return value, torch.autograd.grad(value, decoded)[0]

    mine, (value, slope) = seconds(lambda: both_ways(points.distance)), both_ways(points.distance)
    for name, peer in (("torch.cdist", by_cdist), ("a SciPy k-d tree", by_tree)):
        their_value, their_slope = both_ways(peer)
        torch.testing.assert_close(value, their_value, rtol=1e-4, atol=0)
        if torch.cosine_similarity(slope.flatten(), their_slope.flatten(), dim=0) < 0.99:
            raise SystemExit(f"{name} gives another gradient")
        theirs = seconds(lambda peer=peer: both_ways(peer))
        work = f"Chamfer of {BATCH} clouds, forward and backward ({1000 * mine:.1f} ms)"
        yield work, name, f"{theirs / mine:.1f} times faster"


def step_rows(shapes: Shapes) -> Iterator[Row]:
    model = build_model(SETTINGS["rasters"], NetworkSettings(**SETTINGS["model"]))
    objective = Objective(model, Variant(), Recipe(**SETTINGS["training"]), torch.ones(10))
    step, rows = Step(objective, Runtime()), torch.randperm(len(shapes))[:BATCH]
    weights = {f"{a}>{b}": torch.ones(()) for a in model.names for b in model.names}
    batch, matrix = shapes.batch(rows, CPU), torch.randn(2048, 2048)
    with FlopCounterMode(display=False) as counter:  # matrix products and convolutions alone
        step(batch, weights, generator(0), 0, 1)
    whole = seconds(lambda: step(batch, weights, generator(0), 0, 1), 15)
    peak = 2 * len(matrix) ** 3 / seconds(lambda: matrix @ matrix, 5)
    share = counter.get_total_flops() / whole / peak
    work = f"a float32 step of the joint model, width {SETTINGS['model']['width']}"
    peer = f"torch's matrix product ({peak / 1e9:.0f} GFLOP/s)"
    yield f"{work} ({BATCH / whole:.0f} shapes a second)", peer, f"{share:.0%} of it"
    feeding = seconds(
        lambda: [shapes.batch(torch.randperm(len(shapes))[:BATCH], CPU) for _ in range(50)]
    )
    yield "feeding training", "the step itself", f"{feeding / 50 / whole:.1%} of it"
