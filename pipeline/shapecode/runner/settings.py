"""Every subject's settings, joined: the defaults, a study and the user's own, merged and
checked."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from shapecode.datasets.selection import takes_outside_maps
from shapecode.datasets.settings import (
    ClassesSettings,
    DeclaredSet,
    DownloadSettings,
    GeneratedSettings,
)
from shapecode.matching.methods import MATCHERS, PUBLISHED
from shapecode.report.settings import FigureSettings, FiguresSettings, ReportSettings
from shapecode.representations import ADDED, usual_names
from shapecode.representations.settings import RasterSettings
from shapecode.runner.variants import is_unlisted_variant, with_sweeps
from shapecode.studies.settings import (
    DISSECTION,
    CorrespondenceSettings,
    ExampleSettings,
    ExternalResults,
    LibrarySettings,
    MatchingSettings,
    SegmentationSettings,
    TsneSettings,
)
from shapecode.support.bundle import ROOT, bundled_yaml
from shapecode.support.errors import ShapecodeError
from shapecode.support.plugins import is_within, short_name, source_of
from shapecode.support.settings import (
    Count,
    Distinct,
    Filled,
    InputPath,
    Section,
    Whole,
    describe_faults,
    guess_types,
    matching_text,
    no_such_setting,
)
from shapecode.support.types import Json
from shapecode.training.settings import (
    ClassifierSettings,
    CompletionSettings,
    ModelSettings,
    Networks,
    NetworkSettings,
    OrientationSettings,
    PointCodeSettings,
    Recipe,
    TrainingPlan,
    TrainingSettings,
    Variant,
    VariantRow,
    weights_file,
)

Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
VariantName = Annotated[
    str,
    matching_text(
        r"(?!local$|ensembles$)[A-Za-z]\w*", "letters, digits and _, but not local or ensembles"
    ),
]
Name = Annotated[str, matching_text(r"[A-Za-z]\w*", "letters, digits and _")]
TABLES = ("datasets", "annotated", "deformable")
PART_SETS = ("generated", "psb", "shapenetpart", "own_parts")
REPRESENTATIONS, MATCHERS_PACKAGE = "shapecode.representations", "shapecode.matching.methods"


# Each holds any number of sections, under names that the user chooses.
NAMED_SECTIONS: dict[str, type[Section]] = {
    "datasets": DeclaredSet,
    "external": ExternalResults,
    "rows": VariantRow,
}


class ComputeSettings(Section):
    """Changing these reruns nothing, except for `compute.shards`. After a change to that, the
    raster store is rebuilt from the old one, trained models are restored from `archive/`, and ready
    codes are computed again."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` is CUDA if it is present"""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` is float32 for the paper's variants. For those with `cpu_bfloat16`, it is bfloat16 on
    GPUs that support it and on CPUs with AVX-512 BF16."""
    compile: Literal["auto", "always", "never"] = "auto"
    """whether training uses `torch.compile`; `auto` does for 5,000 steps or more on a GPU of
    compute capability 7.0 or more, if there is a C compiler"""
    jobs_per_gpu: Count = 1
    """how many jobs on one machine share each GPU; small networks leave most of one idle"""
    heads_on_gpu: bool = False
    """whether the networks for segmentation and correspondence train on `device` too"""
    shards: Annotated[Whole, Field(ge=1, le=4096)] = 8
    """how many jobs share the rasterising, and how many the ready codes; results are the same for
    any number"""
    training_threads: Count = 1
    """for each training job; the variants train side by side"""
    memory_mb: Count = 2500
    """what a training job requests from a scheduler"""
    gpu_partition: Filled | None = None
    """the Slurm partition for jobs that use a GPU, if not the default partition"""


class Settings(Section):
    study: str = "demo"
    """`demo` (generated shapes), `open` (ModelNet10), `paper` (ShapeNetCore, at full width) or
    [`own`](../docs/own-shapes.md)"""
    data: Filled = "data"
    """the folder that holds the [data sets](../docs/data.md) or your shapes; it is never written
    to"""
    results: InputPath | None = None
    """the folder for results, by default `results/<study>`; its path must have no braces"""
    seed: Seed = 0
    """for generated shapes, splits, training, t-SNE, the figures' examples and the matching
    benchmark"""
    seeds: Distinct[Seed] = []
    """for training, in place of `seed`; with several, tables give the mean and standard
    deviation"""
    representations: Annotated[Distinct[str], Field(min_length=1)] = ["voxels", "points", "views"]
    """these, or import paths of your own, in the order that tables show them"""
    variants: Distinct[VariantName] = [
        "joint",
        "solo",
        "no_embedding",
        "no_translation",
        "no_classification",
        "refined",
    ]
    """those to train. `model/` holds the last whose `tasks` and `embedding` are true, counting the
    built-in ones first, in `config.yaml`'s order, and then yours. A section
    of yours that is not listed here is left out."""
    extra_tasks: Distinct[str] = []
    """import paths of your own tasks; a task's settings go in a section named after the last part
    of its path"""
    downloads: DownloadSettings = DownloadSettings()
    datasets: dict[Name, DeclaredSet] = {}
    external: dict[Name, ExternalResults] = {}
    classes: ClassesSettings = ClassesSettings()
    generated: GeneratedSettings = GeneratedSettings()
    rasters: RasterSettings = RasterSettings()
    model: ModelSettings = ModelSettings()
    training: TrainingSettings = TrainingSettings()
    rows: dict[str, VariantRow] = {}  # users write these, and the next, at the top level
    tasks: dict[str, dict[str, Any]] = {}
    classifier: ClassifierSettings = ClassifierSettings()
    orientation: OrientationSettings = OrientationSettings()
    completion: CompletionSettings = CompletionSettings()
    segmentation: SegmentationSettings = SegmentationSettings()
    point_code: PointCodeSettings = PointCodeSettings()
    correspondence: CorrespondenceSettings = CorrespondenceSettings()
    library: LibrarySettings = LibrarySettings()
    matching: MatchingSettings = MatchingSettings()
    tsne: TsneSettings = TsneSettings()
    examples: ExampleSettings = ExampleSettings()
    figures: FiguresSettings = FiguresSettings()
    report: ReportSettings = ReportSettings()
    compute: ComputeSettings = ComputeSettings()

    def plain(self) -> Json:
        """As users write them. A variant's row holds only what it changes."""
        rows = {name: row.model_dump(exclude_unset=True) for name, row in self.rows.items()}
        figures = {"figures": self.figures.model_dump(exclude_none=True)}
        return self.model_dump(exclude={"rows", "tasks"}) | figures | rows | self.tasks

    @property
    def used_rasters(self) -> dict[str, Json]:
        """By the short name of each of `representations`, its settings."""
        every = self.rasters.model_dump()
        return {name: every.get(name, {}) for name in map(short_name, self.representations)}

    @property
    def compared(self) -> list[str]:
        """The variants that the tasks run on: the built-in ones first, and then the user's."""
        order = dict.fromkeys([*built_in_variants(), *self.variants])
        return [name for name in order if name in self.variants and self.rows[name].tasks]

    @property
    def lead(self) -> str | None:
        """The variant that `model/` holds. One head must serve all its representations."""
        return next((name for name in reversed(self.compared) if self.rows[name].embedding), None)

    def plan(self, variant: str, seed: int = 0) -> TrainingPlan:
        """How a variant trains."""
        row, used = self.rows[variant], self.used_rasters
        networks = {
            kind: {k: v for k, v in getattr(row, kind).items() if k in used}
            for kind in Networks.model_fields
        }
        own = row.model_dump(include=set(Recipe.model_fields), exclude_unset=True)
        sizes = row.model_dump(include=set(ModelSettings.model_fields), exclude_unset=True)
        return TrainingPlan(
            seed=seed,
            model=NetworkSettings.model_validate(dict(self.model) | sizes | networks),
            loss=Variant(**row.model_dump(include=set(Variant.model_fields))),
            training=Recipe(**dict(self.training) | own),
        )

    def sets(self, table: str) -> dict[str, Json]:
        """The rows of `datasets`, `annotated` or `deformable` in config/, and then the user's."""
        own = {name: one.row(name) for name, one in self.datasets.items() if one.table == table}
        return bundled_yaml(f"config/{table}.yaml") | own

    @property
    def sources(self) -> dict[str, Json]:
        """The rows of downloads.yaml, and then one for each of the user's sets."""
        own = {name: one.source(name) for name, one in self.datasets.items()}
        return bundled_yaml("config/downloads.yaml") | own

    def users_modules(self) -> dict[str, str]:
        """By import path, the setting that names it."""
        found, folders = dict.fromkeys(self.extra_tasks, "extra_tasks"), {}
        for name in self.representations:
            if name in usual_names():
                folders[name] = f"{REPRESENTATIONS}.{name}"
            else:
                found[name], folders[short_name(name)] = "representations", name
        for name in self.matching.methods:
            if name not in MATCHERS and not is_within(MATCHERS_PACKAGE, name):
                found[name] = "matching.methods"
        for variant, kind in product(self.variants, Networks.model_fields):
            for name, module in getattr(self.rows[variant], kind).items():
                if name in folders and not is_within(folders[name], module):
                    found[module] = f"{variant}.{kind}.{name}"
        return found


def built_in_variants() -> list[str]:
    """Those with a row in config.yaml."""
    rows = bundled_yaml("config/config.yaml").items()
    return [name for name, row in rows if isinstance(row, dict) and "title" in row]


def resolve_settings(user: Json) -> Settings:
    """The settings of a run. One that is unknown, wrong or without effect raises ShapecodeError."""
    from shapecode.runner.idle_settings import idle_settings

    settings = checked_settings(user)
    idle = idle_settings(settings, user)
    refuse_settings(f"{name}: has no effect, as {cause}" for name, cause in sorted(idle.items()))
    results, seeds = (
        settings.results or f"results/{settings.study}",
        settings.seeds or [settings.seed],
    )
    return settings.changed(results=results, seeds=seeds)


def checked_settings(user: Json) -> Settings:
    """All three layers merged, with every name and type checked."""
    base, studies = (
        bundled_yaml("config/config.yaml"),
        sorted(one.stem for one in ROOT.glob("config/studies/*.yaml")),
    )
    if (study := user.get("study", base["study"])) not in studies:
        refuse_settings([f"study: {study!r} is not one of {studies}"])
    given = merged(merged(base, bundled_yaml(f"config/studies/{study}.yaml")), user)
    given = with_sweeps({"variants": Settings().variants} | given)
    try:
        settings = Settings(**_with_rows_apart(given))
    except ValidationError as error:
        refuse_settings(
            line.removeprefix("rows.").removeprefix("tasks.")
            for line in describe_faults(error, _names_at)
        )
        raise
    refuse_settings(
        f"variants: {name!r} is not one of {built_in_variants()}, and has no row of its own"
        for name in settings.variants
        if name not in settings.rows
    )
    refuse_settings([*_module_faults(settings), *_naming_faults(settings)])
    return settings


def refuse_settings(faults: Iterable[str]) -> None:
    """Raise ShapecodeError with these lines, if there are any."""
    if lines := list(faults):
        raise ShapecodeError("bad settings:\n  " + "\n  ".join(lines))


def merged(base: Any, overlay: Any) -> Any:
    """Mappings are merged, and all else is replaced."""
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: merged(base.get(key), value) for key, value in overlay.items()}


def _with_rows_apart(given: Json) -> Json:
    def listed_under(key: str) -> list[str]:
        return list(map(str, given[key])) if isinstance(given.get(key), list) else []

    own = given.keys() - _names_at([])
    rows = own & {*built_in_variants(), *listed_under("variants")}
    tasks = own & set(map(short_name, listed_under("extra_tasks")))
    known = [*_names_at([]), *built_in_variants()]
    rows |= {name for name in own - tasks if is_unlisted_variant(name, given[name], known)}
    refuse_settings(f"{name}: {no_such_setting(str(name), known)}" for name in own - rows - tasks)
    apart = {
        "rows": {k: v for k, v in given.items() if k in rows},
        "tasks": {k: guess_types(given[k]) for k in tasks},
    }
    return {key: value for key, value in given.items() if key not in own} | apart


def _names_at(path: list[str]) -> list[str]:
    if len(path) > 1 and path[0] in NAMED_SECTIONS:
        return list(NAMED_SECTIONS[path[0]].model_fields)
    section: Section = Settings()
    for name in path:
        section = getattr(section, name, FigureSettings())
    return [name for name in type(section).model_fields if path or name not in ("rows", "tasks")]


def _module_faults(settings: Settings) -> Iterator[str]:
    modules, usual = settings.users_modules(), usual_names()
    for path, setting in modules.items():
        if path in ADDED:
            yield f"{setting}: {path} joins the exported model after training; see completion"
        elif not (file := source_of(path)):
            choices = {"representations": usual, "matching.methods": list(MATCHERS)}.get(setting)
            others = f"one of {choices}, nor " if choices else ""
            yield f"{setting}: {path!r} is not {others}a module's import path"
        elif setting == "extra_tasks" and not file.with_name("rules.smk").exists():
            yield f"{setting}: {path!r} is not a folder with a rules.smk"
    names = [*usual, *(short_name(path) for path in settings.representations if path in modules)]
    if len(set(names)) < len(names):
        yield "representations: each needs a last name of its own"
    for variant, kind in product(settings.variants, Networks.model_fields):
        for name in getattr(settings.rows[variant], kind).keys() - set(names):
            yield f"{variant}.{kind}: {name!r} is not one of {names}"
    for key, known in (("rasters", names), ("matching", settings.matching.methods)):
        for name, section in getattr(settings, key).model_extra.items():
            if name not in known or not isinstance(section, dict):
                yield f"{key}.{name}: {no_such_setting(name, _names_at([key]))}"
    if not settings.lead:
        yield "variants: must hold 'joint' or 'refined', or another with tasks and embedding"


def _naming_faults(settings: Settings) -> Iterator[str]:
    classes, annotated, deformable = map(settings.sets, TABLES)
    trainable = [name for name, row in classes.items() if not row.get("retrieval_only")]
    parts = [name for name in annotated if name in (*PART_SETS, *settings.datasets)]
    scored = [name for name, row in deformable.items() if takes_outside_maps(name, row)]
    for setting, names, known in (
        ("downloads.addresses", list(settings.downloads.addresses), list(settings.sources)),
        ("downloads.checksums", list(settings.downloads.checksums), list(settings.sources)),
        ("classes.dataset", [settings.classes.dataset], trainable),
        ("segmentation.set", [settings.segmentation.set], [*parts, "none"]),
        ("matching.sets", settings.matching.sets, list(deformable)),
        ("matching.slow", settings.matching.slow, [*deformable, DISSECTION]),
        *((f"external.{k}.maps", list(one.maps), scored) for k, one in settings.external.items()),
    ):
        yield from (
            f"{setting}: {name!r} is not one of {known}" for name in names if name not in known
        )
    taken = {name for one in (*TABLES, "downloads") for name in bundled_yaml(f"config/{one}.yaml")}
    for name in sorted(settings.datasets.keys() & {*taken, "shapes", "none", DISSECTION}):
        yield f"datasets.{name}: shapecode uses this name; choose another"
    methods = [*MATCHERS, *PUBLISHED, *settings.matching.methods]
    titles = [one.title or name for name, one in settings.external.items()]
    for name, title in zip(settings.external, titles, strict=True):
        if title in methods or titles.count(title) > 1:
            yield f"external.{name}: another method is called {title!r}"
    exported = Path(settings.results or f"results/{settings.study}", "model").expanduser().resolve()
    for name in filter(settings.rows.get, settings.variants):
        start = settings.plan(name).training.start_from
        if start and weights_file(start).resolve().parent == exported:
            yield f"start_from: this run replaces {start}; copy it elsewhere, or set results"
