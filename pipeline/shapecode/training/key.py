"""The code that can change a trained model. Editing any other retrains nothing."""

from collections.abc import Iterable

from shapecode.support.code_digest import code_digest
from shapecode.support.types import Settings
from shapecode.training.variants import encoder_path, networks_path

TRAINED = ("Decoder", "from_raster", "distance")  # of a representation's networks


def training_digest(representations: Iterable[str], settings: Settings) -> str:
    """`settings` has a variant's sections `model` and `training`."""
    stretches = any(map(settings["training"].get, ("stretch", "class_stretch")))
    used = [*TRAINED, "augment"] if stretches else TRAINED
    targets = ["shapecode.training.fitting"]
    for name in representations:
        targets += [f"{networks_path(name, settings['model'])}:{part}" for part in used]
        targets.append(f"{encoder_path(name, settings['model'])}:Encoder")
    return code_digest(*targets)
