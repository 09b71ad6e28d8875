"""One step of training. Nothing in it reads a value back from the device, which would stall it."""

import math
from collections.abc import Callable
from copy import deepcopy

import torch
from torch import Tensor

from shapecode.representations.warping import sent
from shapecode.support.types import Json
from shapecode.training.objective import Batch, Objective
from shapecode.training.runtime import MovingAverage, Runtime

WARM_UP = 0.05  # of a cosine schedule's steps
FADE_OUT = 0.5  # of all steps


class Step:
    def __init__(self, objective: Objective, runtime: Runtime) -> None:
        self.runtime, self.recipe = runtime, objective.recipe
        self.live = objective.to(runtime.device).train()
        self.average = deepcopy(self.live).eval()
        self.following = MovingAverage(self.average, self.live, self.recipe.averaging)
        matrices, others = (
            [weights for weights in self.live.parameters() if (weights.ndim > 1) == wanted]
            for wanted in (True, False)
        )
        groups: list[Json] = [{"params": matrices}, {"params": others, "weight_decay": 0}]
        self.optimiser = torch.optim.AdamW(
            groups,
            self.recipe.learning_rate,
            weight_decay=self.recipe.weight_decay,
            fused=runtime.device.type in ("cpu", "cuda"),
        )
        self.measure: Callable[..., tuple[Tensor, dict[str, Tensor]]] = self._measure
        if runtime.compiled:
            # On a GPU this mode replays CUDA graphs. At a batch of 16, launches are the main cost.
            self.measure = torch.compile(
                self._measure, mode="reduce-overhead", fullgraph=True, dynamic=False
            )

    def __call__(
        self, batch: Batch, weights: dict[str, Tensor], rng: torch.Generator, step: int, total: int
    ) -> dict[str, Tensor]:
        """Learn from a batch and give the terms of its loss, which the next step may overwrite."""
        model, device = self.live.model, self.runtime.device
        # It fades out, so that training ends on shapes as they really are.
        stretch = self.recipe.stretch * min((1 - step / total) / FADE_OUT, 1)
        size = (len(model.names), len(batch.labels), model.code_size)
        noise = sent(torch.randn(size, generator=rng), device)
        inputs = {
            name: model.codecs[name].augment(rasters, stretch, rng)
            for name, rasters in (batch.rasters.items() if stretch else ())
        }
        stretched = {}
        if self.recipe.class_stretch and self.live.classifies:
            name = model.names[step % len(model.names)]  # in turn, as each pass costs time
            augment = model.codecs[name].augment
            stretched[name] = augment(batch.rasters[name], self.recipe.class_stretch, rng)
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.learning_rate * rate(self.recipe.schedule, step, total)
        self.optimiser.zero_grad()
        if self.runtime.compiled:
            torch.compiler.cudagraph_mark_step_begin()
        loss, terms = self.measure(batch, noise, inputs, stretched, weights)
        loss.backward()
        self.optimiser.step()
        self.following.update(step)
        return terms

    def _measure(
        self,
        batch: Batch,
        noise: Tensor,
        inputs: dict[str, Tensor],
        stretched: dict[str, Tensor],
        weights: dict[str, Tensor],
    ) -> tuple[Tensor, dict[str, Tensor]]:
        with self.runtime.autocast():
            terms = self.live(batch, noise, inputs)
            loss = terms.total(weights, self.live.variant)
            for name, rasters in stretched.items():
                loss = loss + self.live.stretched_loss(name, rasters, batch.labels)
        return loss, {name: term.detach() for name, term in terms.named().items()}


def rate(schedule: str, step: int, total: int) -> float:
    """The share of the learning rate that a step uses."""
    if schedule == "constant":
        return 1
    return min((step + 1) / (WARM_UP * total), 1) * (1 + math.cos(math.pi * step / total)) / 2
