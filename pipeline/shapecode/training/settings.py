"""The settings of training. A variant is a row of them: switches on one loss, and a recipe."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict

from shapecode.representations import path_of
from shapecode.support.plugins import is_within, module_path
from shapecode.support.settings import (
    Count,
    Distinct,
    InputPath,
    Positive,
    Section,
    Several,
    Share,
    Switch,
    UpToOne,
    Weight,
)

# A representation's default networks are its module `grid`, or these if it has none.
GRID, DENSE = "grid", {"encoders": "encoder", "decoders": "networks"}


class ModelSettings(Section):
    """The [Shape Unicode](../docs/shape-unicode.md) model encodes each raster to a vector, the
    shape's **code**."""

    width: Count = 16
    """a factor on every layer's channels: 16 suits a CPU, and the `paper` study uses 64"""
    code_size: Several = 1024
    """the length of the code"""
    min_deviation: Positive = 0.02
    """the lower bound on the code's standard deviation"""


class Networks(Section):
    encoders: dict[str, str] = {}
    """by representation: `grid`, [the import path of your
    own](../docs/development.md#adding-to-shapecode), or a dense one: `encoder`, `patch_encoder` for
    voxels and views, or `cell_encoder` for points"""
    decoders: dict[str, str] = {}
    """by representation: `grid`, `fine_grid` for voxels, which weighs thin parts more, their dense
    counterparts `networks` and `fine_networks`, or the import path of your own"""


class NetworkSettings(Networks, ModelSettings):
    """All that builds a model, as its file's header holds it."""

    model_config = ConfigDict(extra="ignore")


class TrainingSettings(Section):
    """What the variants share, for training the encoders and decoders with Adam."""

    epochs: Count = 15
    """passes over the training shapes"""
    batch_size: Several = 16
    """shapes in a step"""
    learning_rate: Positive = 0.001
    """Adam's"""
    averaging: Share = 0.995
    """the decay of the weights' moving average, which is what is validated and kept; 0 turns it
    off"""
    reconstruction_scale: Positive = 20
    """a factor on the [adaptive weights](../docs/shape-unicode.md#loss) of the reconstruction
    losses"""
    start_from: InputPath | None = None
    """a model's folder or `model.safetensors`, whose weights training starts from; its networks
    and their sizes must be the variant's"""


class Recipe(TrainingSettings):
    """How a variant trains. The defaults are the paper's."""

    min_epoch_steps: Count = 1
    """the fewest steps in an epoch; a smaller data set is repeated to fill them"""
    schedule: Literal["constant", "cosine"] = "constant"
    """of the learning rate"""
    weight_decay: Weight = 0
    """AdamW's decay of weight matrices"""
    stretch: Share = 0
    """roughly the largest random stretch along an axis of what the encoders see, while the decoders
    must give the true shape; it teaches the code to forget proportions"""
    class_stretch: Share = 0
    """the same for extra copies that are only classified"""
    contrast: Weight = 0
    """the weight of the contrastive loss"""
    temperature: Positive = 0.1
    """its temperature"""
    kinship: Share = 0
    """the share of its target that is spread over a shape's class; more draws each class
    together"""
    label_smoothing: Share = 0
    """in the classification loss"""
    class_balance: UpToOne = 0
    """the exponent b in a class's weight, size^−b"""
    decode_once: bool = False
    """decode each shape from one encoder's code per step, not from every encoder's"""
    cpu_bfloat16: bool = False
    """let `compute.precision: auto` use bfloat16, on any device; off in the paper's variants, so
    that every machine reproduces them"""
    teacher: Weight = 0
    """the weight of the loss that makes the code predict [a code that needs no
    training](#library)"""
    turned: UpToOne = 0
    """the share of the training shapes that get an unlabelled copy in a random pose"""
    learn_metric: bool = False
    """after training, put each shape's class probabilities into its code"""


class Variant(Section):
    """The weights of the paper's terms of the loss."""

    reconstruction: Switch = 1
    """the weight of decoding to the same representation; `true` is 1, and `false` or 0 leaves a
    term out"""
    translation: Switch = 1
    """the weight of decoding to other representations"""
    embedding: Switch = 1
    """the weight of the mean distance between the encoders' outputs"""
    classification: Switch = 1
    """the weight of classification"""
    shared_linear_layer: bool = True
    """whether all encoders share the classification loss's linear layer"""


class VariantRow(Networks, Variant, Recipe, ModelSettings):
    """A **variant** is one way to train the model: `joint` is the paper's, `solo` has a separate
    autoencoder for each representation, the `no_…` variants are ablations, and
    [`refined`](../docs/shape-unicode.md#the-refined-recipe) is our own. Each has a section under
    its name, and `config.yaml` holds theirs. A variant may override any setting of `model` or
    `training`. A list in place of one value [sweeps](../docs/workflow.md#sweeps) it."""

    title: str | None = None
    """its name in tables"""
    tasks: bool = True
    """whether retrieval and the other tasks run on it"""
    paper_heads: bool = False
    """whether the paper's networks for segmentation and correspondence do"""
    swept: Distinct[str] = []
    """the settings that the sweep's table shows for it; a list of values fills this in"""


class TrainingPlan(Section):
    """All the settings of one training run."""

    seed: int
    model: NetworkSettings
    loss: Variant
    training: Recipe


class ClassifierSettings(Section):
    """The classifier is trained on the finished codes."""

    hidden: list[Count] = [512, 256]
    """the hidden layers' sizes"""
    balanced: bool = True
    """draw every class equally often"""
    noise: Weight = 0.03
    """added to each coordinate of a training code, as a share of the codes' RMS distance from their
    mean"""
    epochs: Count = 10
    """passes over the codes"""
    batch_size: Several = 16
    """codes in a step"""
    learning_rate: Positive = 0.001
    """Adam's"""
    averaging: Share = 0.995
    """as for `training`"""


class HeadSettings(Section):
    steps: Count
    """of training"""
    batch_size: Count = 16
    """examples in a step"""
    learning_rate: Positive
    """Adam's, which falls to zero along a cosine"""


class OrientationSettings(HeadSettings):
    """The network that turns a new shape to the training shapes' pose. It takes at most 10 steps
    for each training shape."""

    steps: Count = 6000
    batch_size: Several = 64
    learning_rate: Positive = 0.003


class CompletionSettings(HeadSettings):
    """An encoder for one view from a depth camera joins the exported model, whose code it leaves as
    it is. It takes at most 2 steps for each training shape."""

    enabled: bool = True
    """whether to train it"""
    steps: Count = 5000
    batch_size: Several = 32
    learning_rate: Positive = 0.003


class PointCodeSettings(HeadSettings):
    """Our own head for parts. A **head** is a small network that is trained for [one
    task](../docs/tasks.md) on the frozen code."""

    steps: Count = 400
    learning_rate: Positive = 0.003
    max_shapes: Count = 500
    """the most training shapes in a category"""
    hidden: Count = 128
    """the length of each point's code"""


def encoder_path(name: str, model: NetworkSettings) -> str:
    """The module of a representation's encoder: one in its folder, or a user's."""
    return module_path(path_of(name), _chosen(name, model, "encoders"))


def networks_path(name: str, model: NetworkSettings) -> str:
    """The module of a representation's decoder and distance."""
    return module_path(path_of(name), _chosen(name, model, "decoders"))


def _chosen(name: str, model: NetworkSettings, kind: str) -> str:
    usual = GRID if is_within(path_of(name), GRID) else DENSE[kind]
    return getattr(model, kind).get(name, usual)


def weights_file(model: str) -> Path:
    """Of a model that is named by its folder, or by this file."""
    path = Path(model).expanduser()
    return path if path.suffix == ".safetensors" else path / "model.safetensors"
