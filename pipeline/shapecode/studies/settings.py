"""The settings of the studies' tasks."""

from typing import Annotated, Literal

from pydantic import Field

from shapecode.datasets.settings import AlteredSettings, CreatureSettings
from shapecode.matching.settings import (
    AnalysisSettings,
    DrapeSettings,
    DrcSettings,
    RavacSettings,
    SvmSettings,
    UnlabelledDrcSettings,
)
from shapecode.support.settings import (
    Count,
    Distinct,
    Filled,
    InputPath,
    OpenSection,
    Positive,
    Section,
    Several,
    Whole,
)
from shapecode.training.settings import HeadSettings

DISSECTION = "dissection"  # not a set, but as slow as one


class ExternalResults(Section):
    """[Files of results](../docs/evaluating.md#in-the-workflows-tables) from another method, which
    then joins the tables."""

    title: Filled | None = None
    """its name in tables"""
    codes: InputPath | None = None
    """an NPZ of `ids` and `codes`, for the shapes of `classes.dataset`"""
    maps: dict[str, InputPath] = {}
    """by deformable set, a folder of `SOURCE__TARGET.txt`"""
    parts: InputPath | None = None
    """a folder of part labels, for the meshes of `segmentation.set`"""


class TsneSettings(Section):
    perplexity: Positive = 30
    """t-SNE's perplexity"""
    max_shapes: Several = 3000
    """the most test shapes that it plots, chosen at random"""


class ExampleSettings(Section):
    count: Annotated[Whole, Field(ge=2, le=12)] = 3
    """the shapes in the figure that decodes each representation to the others"""
    steps: Annotated[Whole, Field(ge=3, le=20)] = 7
    """the steps in the interpolation figure"""


class SegmentationSettings(HeadSettings):
    """The data with part labels, and the paper's head for parts."""

    steps: Count = 100
    learning_rate: Positive = 0.001
    set: str = "generated"
    """`generated`, `psb`, `shapenetpart`, `own_parts` or one of your `datasets`; `none` leaves out
    both segmentation and correspondence"""
    categories: Distinct[Filled] = []
    """use only these of its categories"""
    folds: Several = 4
    """of cross-validation, for a set with no split of its own"""
    points_per_part: Annotated[Whole, Field(ge=1, le=16384)] = 3025
    """the points that each part's decoder gives"""
    hidden: Count = 256
    """its hidden size"""
    grid_hidden: Count = 32
    """the hidden size where a part is decoded as a grid, for `solo` voxels"""


class CorrespondenceSettings(HeadSettings):
    """The data with keypoints, and the head for them."""

    steps: Count = 2000
    learning_rate: Positive = 0.0001
    sets: Distinct[Literal["generated", "keypointnet", "shrec07", "bhcp", "own_keypoints"]] = [
        "generated"
    ]
    """for `shrec07` and `own_keypoints`, heads train on their own shapes, and else on those of
    `segmentation.set`"""
    max_shapes: Several = 1000
    """the most training shapes in a category"""
    partners: Count = 5
    """how many similar shapes each is deformed onto, to make training matches"""
    repeats: Count = 16
    """how often xyz is repeated in the head's input"""
    hidden: Count = 128
    """its hidden size"""
    margin: Positive = 0.2
    """of the triplet loss"""


class LibrarySettings(Section):
    """[Two codes](../docs/library.md) need no training. The **ready code** joins a pretrained image
    model with geometric histograms, and the **geometric code** is the histograms alone."""

    codes: Annotated[Distinct[Literal["ready", "geometric"]], Field(min_length=1)] = ["geometric"]
    """those that get a row in the tables. `ready` if listed, or else `geometric`, also teaches
    `refined` and goes into `model/`. `ready` downloads 88 MB of weights, and also improves
    segmentation."""
    sets: Distinct[Literal["psb_retrieval"]] = []
    """retrieval benchmarks for these codes: `psb_retrieval` is the Princeton Shape Benchmark"""
    weights: Filled | None = None
    """a folder of [pretrained models](../docs/library.md#the-models), in place of a download"""


class MatchingSettings(OpenSection):
    """The benchmark of [DRC and RAVAC](../docs/drc.md) and our own
    [Drape](../docs/matching.md#how-drape-works). Those pages give the formulas."""

    sets: Distinct[str] = ["creatures", "cuts", "noise"]
    """rows of `deformable.yaml`, or of your `datasets`; a set that cannot be obtained is left out,
    and the report says so"""
    slow: Distinct[str] = []
    """further rows, and `dissection`, which run [only when named as
    targets](../docs/workflow.md#slower-sets)"""
    methods: Annotated[Distinct[str], Field(min_length=1)] = [
        "drc",
        "drc_unlabelled",
        "ravac",
        "drape",
    ]
    """these, or import paths of your own, whose settings go under `matching.<import path>`"""
    creatures: CreatureSettings = CreatureSettings()
    altered: AlteredSettings = AlteredSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    svm: SvmSettings = SvmSettings()
    drc: DrcSettings = DrcSettings()
    drc_unlabelled: UnlabelledDrcSettings = UnlabelledDrcSettings()
    ravac: RavacSettings = RavacSettings()
    drape: DrapeSettings = DrapeSettings()

    @property
    def every_set(self) -> list[str]:
        """Those that a study may run, slow ones last."""
        return [name for name in dict.fromkeys(self.sets + self.slow) if name != DISSECTION]
