"""From shapes and a recipe to trained weights. A model's key covers the code that this reaches."""

from itertools import product
from pathlib import Path

import torch

from shapecode.storage.versions import MODEL_FORMAT
from shapecode.support.errors import BadFileError
from shapecode.support.text import listed
from shapecode.support.types import Json
from shapecode.training.loop import Trainer
from shapecode.training.metric_learning import learn_metric
from shapecode.training.model import ShapeUnicode, build_model
from shapecode.training.objective import UNLABELLED, Objective
from shapecode.training.runtime import Runtime
from shapecode.training.settings import TrainingPlan
from shapecode.training.shapes import Shapes


def build_trainer(
    plan: TrainingPlan,
    rasters: dict[str, Json],
    train: Shapes,
    validation: Shapes,
    runtime: Runtime,
    start: Path | None = None,
) -> Trainer:
    """A model for `rasters`, with its objective and optimiser. `start` is a model's file."""
    torch.manual_seed(plan.seed)
    model, variant, training = build_model(rasters, plan.model), plan.loss, plan.training
    if start:
        copy_networks(start, model)
    class_sizes = train.labels[train.labels != UNLABELLED].bincount()
    teacher_size = (
        train.teacher_codes.shape[1] if training.teacher and train.teacher_codes is not None else 0
    )
    objective = Objective(model, variant, training, class_sizes, teacher_size)
    return Trainer(objective, train, validation, plan.seed, runtime)


def copy_networks(file: Path, model: ShapeUnicode) -> None:
    """Give `model` the file's encoders and decoders. A representation that it lacks starts anew."""
    # Imported here, so that a GPU machine needs no safetensors.
    from shapecode.storage.weights import read_weights, trusting_header

    weights, header = read_weights(file, MODEL_FORMAT)
    with trusting_header(file):
        shared = sorted(set(header["rasters"]) & set(model.names))
        settings = ", ".join(f"{key}: {value}" for key, value in header["model"].items())
    if not shared:
        raise BadFileError(file, f"has no networks for {listed(model.names)}")
    for kind, name in product(("encoders", "decoders"), shared):
        prefix = f"{kind}.{name}."
        given = {
            key.removeprefix(prefix): torch.tensor(value)
            for key, value in weights.items()
            if key.startswith(prefix)
        }
        try:
            getattr(model, kind)[name].load_state_dict(given)
        except RuntimeError:
            cause = f"its networks for {name} are not those of this variant. It has {settings}"
            raise BadFileError(file, f"{cause}, and rasters {header['rasters'][name]}") from None


def finished_model(trainer: Trainer) -> ShapeUnicode:
    """With the weights that training kept, and with a metric if its recipe learns one."""
    trained = trainer.step.average
    trained.model.load_state_dict(trainer.record.best_model)
    if trainer.recipe.learn_metric:
        trained.model.metric = learn_metric(trained, trainer.train, trainer.seed)
    return trained.model
