"""From shapes and a recipe to trained weights. A model's key covers the code that this reaches."""

import torch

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
) -> Trainer:
    """A new model for `rasters`, with its objective and optimiser."""
    torch.manual_seed(plan.seed)
    model, variant, training = build_model(rasters, plan.model), plan.loss, plan.training
    class_sizes = train.labels[train.labels != UNLABELLED].bincount()
    teacher_size = (
        train.teacher_codes.shape[1] if training.teacher and train.teacher_codes is not None else 0
    )
    objective = Objective(model, variant, training, class_sizes, teacher_size)
    return Trainer(objective, train, validation, plan.seed, runtime)


def finished_model(trainer: Trainer) -> ShapeUnicode:
    """With the weights that training kept, and with a metric if its recipe learns one."""
    trained = trainer.step.average
    trained.model.load_state_dict(trainer.record.best_model)
    if trainer.recipe.learn_metric:
        trained.model.metric = learn_metric(trained, trainer.train, trainer.seed)
    return trained.model
