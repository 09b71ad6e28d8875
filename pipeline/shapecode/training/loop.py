"""The one training loop, which can be killed at any moment and resumed."""

import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from shapecode.storage.atomic import replacing
from shapecode.support.errors import ShapecodeError
from shapecode.support.progress import Progress
from shapecode.training.devices import runtime_name
from shapecode.training.objective import Objective, adaptive_weights
from shapecode.training.runtime import Runtime, flushing_denormals, generator
from shapecode.training.shapes import Shapes
from shapecode.training.step import Step

SECONDS_BETWEEN_SAVES = 60
FIXED_BATCH, SHUFFLE, NOISE = range(3)  # separate streams of random numbers

Watch = Callable[[int, str, dict[str, float]], None]  # a step, a kind of curve, and its terms


@dataclass
class Record:
    """All that a run has done so far, apart from its current weights."""

    step: int = 0
    seconds: float = 0
    hardware: list[str] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    epoch_sums: dict[str, float] = field(default_factory=dict)
    history: list[tuple[int, str, str, float]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = math.inf
    best_model: dict[str, Tensor] = field(default_factory=dict)


class Trainer:
    def __init__(
        self, objective: Objective, train: Shapes, validation: Shapes, seed: int, runtime: Runtime
    ) -> None:
        self.seed, self.recipe, self.device = seed, objective.recipe, runtime.device
        self.train, self.validation = (one.resident_on(self.device) for one in (train, validation))
        self.step = Step(objective, runtime)
        self.batch_size = min(self.recipe.batch_size, len(train))
        self.epoch_steps = max(len(train) // self.batch_size, self.recipe.min_epoch_steps)
        self.record = Record()
        # Sums of the loss's terms stay on the device until the next save.
        self.unread = torch.zeros((), dtype=torch.float64, device=self.device)
        self.unread_names: list[str] = []

    @flushing_denormals()
    def fit(self, checkpoint: Path, task: str, watch: Watch = lambda *_: None) -> Record:
        """Train to the end, from the checkpoint if there is one."""
        if checkpoint.exists():
            self._load(checkpoint)
            print(f"{task}: resuming after step {self.record.step}", file=sys.stderr, flush=True)
        record, total = self.record, self.recipe.epochs * self.epoch_steps
        record.hardware = sorted({*record.hardware, runtime_name(self.step.runtime)})
        progress = Progress(task, total, "steps", done=record.step)
        self.saved = time.monotonic()
        while record.step < total:
            epoch, first = divmod(record.step, self.epoch_steps)
            if first == 0:
                record.weights, record.epoch_sums = self._measure_weights(), {}
            weights = {k: torch.tensor(v, device=self.device) for k, v in record.weights.items()}
            for rows in self._order(epoch)[first:]:
                self._learn(rows, weights, total)
                progress.advance()
                due = time.monotonic() - self.saved > SECONDS_BETWEEN_SAVES
                if due and record.step % self.epoch_steps:
                    self._read_sums(epoch + 1)
                    watch(record.step, "train", self._epoch_means())
                    self._save(checkpoint)
            self._read_sums(epoch + 1)
            progress.report(self._end_epoch(epoch + 1, watch))
            self._save(checkpoint)
        return record

    def _order(self, epoch: int) -> Tensor:
        """Rows (steps, batch). A set too small for an epoch is gone through several times."""
        rng, steps = generator(self.seed, SHUFFLE, epoch), len(self.train) // self.batch_size
        passes = [
            torch.randperm(len(self.train), generator=rng)[: steps * self.batch_size]
            for _ in range(-(-self.epoch_steps // steps))
        ]
        rows = torch.cat(passes).view(-1, self.batch_size)[: self.epoch_steps]
        return rows.to(self.train.labels.device)

    def _learn(self, rows: Tensor, weights: dict[str, Tensor], total: int) -> None:
        step = self.record.step
        rng = generator(self.seed, NOISE, step)
        terms = self.step(self.train.batch(rows, self.device), weights, rng, step, total)
        self.unread_names = list(terms)
        self.unread = self.unread + torch.stack(list(terms.values())).double()
        self.record.step += 1

    def _read_sums(self, epoch: int) -> None:
        sums = self.record.epoch_sums
        for term, value in zip(self.unread_names, self.unread.tolist(), strict=True):
            sums[term] = sums.get(term, 0) + value
        self.unread = torch.zeros_like(self.unread)
        _check_finite(sums, f"in epoch {epoch}")

    @torch.no_grad()
    def _measure_weights(self) -> dict[str, float]:
        """On one random batch, picked before training and never changed."""
        rows = torch.randperm(len(self.train), generator=generator(self.seed, FIXED_BATCH))
        rows = rows[: self.batch_size].to(self.train.labels.device)
        terms = self.step.live.eval()(self.train.batch(rows, self.device))
        self.step.live.train()
        return adaptive_weights(terms.reconstruction, self.recipe.reconstruction_scale)

    @torch.no_grad()
    def _end_epoch(self, epoch: int, watch: Watch) -> str:
        record = self.record
        validated: dict[str, float] = defaultdict(float)
        for batch in self.validation.batches(self.batch_size, self.device):
            with self.step.runtime.autocast():
                terms = self.step.average(batch)
            for term, value in terms.as_numbers().items():
                validated[term] += value * len(batch.labels) / len(self.validation)
        _check_finite(validated, f"on the validation split after epoch {epoch}")
        for kind, values in (
            ("train", self._epoch_means()),
            ("validation", validated),
            ("weight", record.weights),
        ):
            record.history += [(epoch, kind, term, value) for term, value in values.items()]
            watch(record.step, kind, values)
        score = validation_score(validated)
        # A schedule that falls to zero ends at its best, whatever a small validation split says.
        if score < record.best_score or self.recipe.schedule == "cosine":
            record.best_epoch, record.best_score = epoch, score
            record.best_model = deepcopy(self.step.average.model.state_dict())
        name = "reconstruction error" + (" / accuracy" if self.step.live.classifies else "")
        return f"epoch {epoch}: validation {name} = {score:.4f}; keeping epoch {record.best_epoch}"

    def _epoch_means(self) -> dict[str, float]:
        steps = (self.record.step - 1) % self.epoch_steps + 1
        return {term: total / steps for term, total in self.record.epoch_sums.items()}

    def _save(self, checkpoint: Path) -> None:
        self.record.seconds += time.monotonic() - self.saved
        self.saved = time.monotonic()
        parts = {
            name: getattr(self.step, name).state_dict() for name in ("live", "average", "optimiser")
        }
        with replacing(checkpoint) as draft:
            torch.save(parts | {"record": vars(self.record)}, draft)

    def _load(self, checkpoint: Path) -> None:
        parts = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.record = Record(**parts.pop("record"))
        for name, state in parts.items():
            getattr(self.step, name).load_state_dict(state)


def validation_score(terms: dict[str, float]) -> float:
    """Reconstruction error over accuracy, both as geometric means, so units do not matter."""

    def typical(kind: str) -> float:
        logs = [math.log(max(value, 1e-12)) for key, value in terms.items() if key.startswith(kind)]
        return math.exp(fmean(logs or [0]))

    return typical("reconstruction") / typical("accuracy")


def _check_finite(terms: dict[str, float], when: str) -> None:
    if broken := [term for term, value in terms.items() if not math.isfinite(value)]:
        raise ShapecodeError(
            f"training diverged: the loss is NaN or infinite {when} ({broken[0]}). "
            "Lower training.learning_rate."
        )
