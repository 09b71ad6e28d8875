"""A study's runs of training. A run is a variant and a tag, which is empty for the first seed."""

from pathlib import Path
from typing import Any

from snakemake.io import expand

from shapecode.representations import path_of
from shapecode.runner.settings import Settings
from shapecode.runner.variants import shown_value
from shapecode.studies.settings import SegmentationSettings
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.support.types import Json
from shapecode.training.key import training_digest
from shapecode.training.settings import PointCodeSettings, TrainingPlan, networks_path, weights_file


class Runs:
    """The methods that take `wildcards` are for rules with the wildcard `variant` or `heads`."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.lead = settings, str(settings.lead)
        self.tags = {f"-seed{seed}" if at else "": seed for at, seed in enumerate(settings.seeds)}
        self.plans = {
            name + tag: settings.plan(name, seed)
            for name in settings.variants
            for tag, seed in self.tags.items()
        }
        self.paper_heads = [name for name in settings.compared if settings.rows[name].paper_heads]
        self.swept = {
            name: _values(self.plans[name], settings.rows[name].swept)
            for name in settings.variants
            if settings.rows[name].swept
        }
        self.head_names = [*self.paper_heads, LOCAL]
        # The paper's figures show the paper's model, if the study has it.
        self.decoded = next(
            (name for name in self.paper_heads if settings.rows[name].embedding), self.lead
        )
        # Modules that are loaded by name, which a digest of imports cannot see.
        names = list(settings.used_rasters)
        self.kinds, self.drawings = (
            [path_of(name, part) for name in names] for part in ("raster", "drawing")
        )
        self.networks = sorted(
            {networks_path(name, plan.model) for name in names for plan in self.plans.values()}
        )
        self.rasterisers = [f"{path}:rasterise" for path in self.kinds]

    def variant(self, wildcards: Any) -> str:
        """Without its tag."""
        return (wildcards.get("heads") or wildcards.variant).partition("-")[0]

    def name(self, wildcards: Any) -> str:
        """Of the run whose codes a job reads. Point codes join the lead variant's."""
        name, dash, tag = (wildcards.get("heads") or wildcards.variant).partition("-")
        return (self.lead if name == LOCAL else name) + dash + tag

    def plan(self, wildcards: Any) -> TrainingPlan:
        return self.plans[self.name(wildcards)]

    def seed(self, wildcards: Any) -> int:
        return self.plan(wildcards).seed

    def is_aligned(self, wildcards: Any) -> bool:
        """Whether its codes are pulled together, so that one head can serve all representations."""
        return self.plan(wildcards).loss.embedding > 0

    def segmentation_settings(self, wildcards: Any) -> Json:
        """Each kind of head gets the other's defaults, so that its settings rerun only itself."""
        settings = self.settings
        if self.variant(wildcards) != LOCAL:
            return {"settings": settings.segmentation, "point_code": PointCodeSettings()}
        folds = SegmentationSettings(folds=settings.segmentation.folds)
        return {"settings": folds, "point_code": settings.point_code}

    def start(self, wildcards: Any) -> list[Path]:
        """The file of weights that a run starts from, if it has one."""
        given = self.plan(wildcards).training.start_from
        return [weights_file(given)] if given else []

    def training_digest(self, wildcards: Any) -> str:
        return training_digest(self.settings.used_rasters, self.plan(wildcards))

    def facts(self) -> Json:
        """What the captions say of them."""
        settings = self.settings
        return {
            "representations": list(settings.used_rasters),
            "compared": settings.compared,
            "lead": self.lead,
            "decoded": self.decoded,
            "titles": {name: settings.rows[name].title or name for name in settings.variants},
            "paper_heads": [(name, settings.rows[name].embedding > 0) for name in self.paper_heads],
        }


def of(variant: str, pattern: str) -> str:
    """A rule's output for one run."""
    return expand(pattern, variant=variant)[0]


def of_runs(pattern: str, variants: list[str], tag: str) -> list[str]:
    """A rule's outputs for some variants at one seed."""
    return expand(pattern, variant=[variant + tag for variant in variants])


def _values(plan: TrainingPlan, keys: list[str]) -> dict[str, str]:
    every = plan.model.model_dump() | plan.loss.model_dump() | plan.training.model_dump()
    return {key: shown_value(key, every[key]) for key in keys if key in every}
