"""The code that can change a trained model. Editing any other retrains nothing."""

from collections.abc import Iterable

from shapecode.support.code_digest import code_digest
from shapecode.training.settings import TrainingPlan, encoder_path, networks_path

TRAINED = ("Decoder", "from_raster", "distance")  # of a representation's networks


def training_digest(representations: Iterable[str], plan: TrainingPlan) -> str:
    """Of the training loop, and of the networks that `plan` names for these representations."""
    used = (
        [*TRAINED, "augment"] if plan.training.stretch or plan.training.class_stretch else TRAINED
    )
    targets = ["shapecode.training.fitting"]
    for name in representations:
        targets += [f"{networks_path(name, plan.model)}:{part}" for part in used]
        targets.append(f"{encoder_path(name, plan.model)}:Encoder")
    return code_digest(*targets)
