"""From shapes and a recipe to trained weights. A model's key covers the code that this reaches."""

import torch

from shapecode.support.types import Settings
from shapecode.training.loop import Trainer
from shapecode.training.metric_learning import learn_metric
from shapecode.training.model import ShapeUnicode, build_model
from shapecode.training.objective import UNLABELLED, Objective
from shapecode.training.runtime import Runtime
from shapecode.training.shapes import Shapes
from shapecode.training.variants import Recipe, Variant


def build_trainer(recipe: Settings, train: Shapes, validation: Shapes, runtime: Runtime) -> Trainer:
    torch.manual_seed(recipe["seed"])
    model = build_model(recipe["rasters"], recipe["model"])
    class_sizes = train.labels[train.labels != UNLABELLED].bincount()
    variant, training = Variant(**recipe["loss"]), Recipe(**recipe["training"])
    teacher_size = train.taught.shape[1] if training.teacher and train.taught is not None else 0
    objective = Objective(model, variant, training, class_sizes, teacher_size)
    return Trainer(objective, train, validation, recipe["seed"], runtime)


def finished_model(trainer: Trainer) -> ShapeUnicode:
    """With the weights that training kept, and with a metric if its recipe learns one."""
    trained = trainer.step.average
    trained.model.load_state_dict(trainer.record.best_model)
    if trainer.recipe.learn_metric:
        trained.model.metric = learn_metric(trained, trainer.train, trainer.seed)
    return trained.model
