"""The rows of the paper's Table 1, and our own recipe, as switches on one loss."""

from typing import NamedTuple

from shapecode.support.types import Settings


class Variant(NamedTuple):
    translation: bool = True
    embedding: bool = True
    classification: bool = True
    shared_linear_layer: bool = True

    @property
    def aligned(self) -> bool:
        """Whether codes are pulled together, so that one classifier can serve them all."""
        return self.embedding


VARIANTS = {
    "joint": Variant(),
    "solo": Variant(translation=False, embedding=False, shared_linear_layer=False),
    "no_embedding": Variant(embedding=False),
    "no_translation": Variant(translation=False),
    "no_classification": Variant(classification=False),
    "refined": Variant(),  # it differs in its settings
}


class Recipe(NamedTuple):
    """How a variant trains; config/README.md explains each field. The defaults are the paper's."""

    epochs: int
    batch_size: int
    learning_rate: float
    averaging: float
    reconstruction_scale: float
    min_epoch_steps: int = 1
    schedule: str = "constant"
    weight_decay: float = 0
    stretch: float = 0
    contrast: float = 0
    kinship: float = 0
    label_smoothing: float = 0
    class_balance: float = 0
    decode_once: bool = False


def variant_settings(settings: Settings, variant: str) -> Settings:
    """The sections `model` and `training`, as a variant uses them."""
    model, training = settings["model"], settings["training"]
    if variant == "refined":
        training = training | settings["refined"]
        model = model | {"deep": training.pop("deep")}
    return {"model": model, "training": training}
