"""A variant is a row of settings: switches on one loss, a recipe, and the names of its networks."""

from typing import NamedTuple

from shapecode.representations import path_of
from shapecode.support.choices import NETWORKS
from shapecode.support.plugins import is_within, module_path, short_name
from shapecode.support.types import Settings

# A representation's default networks are its module `grid`, or these if it has none.
GRID, DENSE = "grid", {"encoders": "encoder", "decoders": "networks"}


class Variant(NamedTuple):
    translation: bool = True
    embedding: bool = True
    classification: bool = True
    shared_linear_layer: bool = True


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
    class_stretch: float = 0
    contrast: float = 0
    temperature: float = 0.1
    kinship: float = 0
    label_smoothing: float = 0
    class_balance: float = 0
    decode_once: bool = False
    cpu_bfloat16: bool = False
    teacher: float = 0
    turned: float = 0
    learn_metric: bool = False


def variant_settings(settings: Settings, variant: str) -> Settings:
    """The sections `model`, `loss` and `training`, as a variant uses them."""
    row, names = settings[variant], list(map(short_name, settings["representations"]))
    modules = {
        kind: {name: row[kind][name] for name in names if name in row.get(kind, {})}
        for kind in NETWORKS
    }
    return {
        "model": settings["model"] | modules,
        "loss": Variant(**{key: row[key] for key in Variant._fields if key in row})._asdict(),
        "training": settings["training"] | {key: row[key] for key in Recipe._fields if key in row},
    }


def encoder_path(name: str, model: Settings) -> str:
    """The module of a representation's encoder: one in its folder, or a user's."""
    return module_path(path_of(name), _chosen(name, model, "encoders"))


def networks_path(name: str, model: Settings) -> str:
    """The module of a representation's decoder and distance."""
    return module_path(path_of(name), _chosen(name, model, "decoders"))


def _chosen(name: str, model: Settings, kind: str) -> str:
    usual = GRID if is_within(path_of(name), GRID) else DENSE[kind]
    return model.get(kind, {}).get(name, usual)
