"""A tiny model to train. It needs only torch, numpy and zarr, as a GPU machine may have no more."""

from itertools import count

import torch

from shapecode.training.loop import Trainer
from shapecode.training.model import build_model
from shapecode.training.objective import Objective
from shapecode.training.runtime import CPU, Runtime, generator
from shapecode.training.settings import NetworkSettings, Recipe, Variant
from shapecode.training.shapes import Shapes

RASTERS = {
    "points": {"count": 64},
    "views": {"size": 32, "azimuths": [30, 120, 210, 300], "elevation": 25},
    "voxels": {"resolution": 16},
}
NAMES = list(RASTERS)
SIZES = {"width": 2, "code_size": 16, "min_deviation": 0.05}
NOISE = torch.randn(3, 8, 16, generator=generator(0))
PAPER = Recipe(
    epochs=2, batch_size=4, learning_rate=0.001, averaging=0.995, reconstruction_scale=10
)
REFINED = PAPER.changed(
    schedule="cosine",
    weight_decay=0.05,
    stretch=0.15,
    class_stretch=0.15,
    contrast=3,
    kinship=0.1,
    label_smoothing=0.1,
    class_balance=0.5,
    decode_once=True,
    teacher=2,
    learn_metric=True,
)
REFINED_NETWORKS = {"decoders": {"voxels": "fine_grid"}}
TEACHER_SIZE = 6


def objective(variant="joint", loss=None, **changes):
    torch.manual_seed(0)
    model = build_model(
        RASTERS, NetworkSettings(**SIZES | (REFINED_NETWORKS if variant == "refined" else {}))
    )
    recipe = (REFINED if variant == "refined" else PAPER).changed(**changes)
    return Objective(
        model, loss or Variant(), recipe, torch.tensor([9, 4]), TEACHER_SIZE * bool(recipe.teacher)
    )


def trainer(shapes, device=CPU, **changes):
    return Trainer(objective(**changes), shapes, shapes, 0, Runtime(device))


def random_shapes():
    rng = generator(1)
    rasters = {
        "points": torch.rand(12, 64, 3, generator=rng) - 0.5,
        "views": torch.randint(256, (12, 4, 32, 32), generator=rng, dtype=torch.uint8),
        "voxels": torch.rand(12, 16, 16, 16, generator=rng) > 0.8,
    }
    teacher_codes = torch.nn.functional.normalize(torch.randn(12, TEACHER_SIZE, generator=rng))
    return Shapes(rasters, torch.arange(12) % 2, teacher_codes)


def kill_during_step(run, step):
    calls = count()

    def hook(*_):
        if next(calls) == step:
            raise KeyboardInterrupt

    run.step.optimiser.register_step_post_hook(hook)
    return run
