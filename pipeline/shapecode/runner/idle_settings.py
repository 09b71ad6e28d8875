"""Settings that no job of a study would read. Ignoring one in silence would mislead its user."""

from collections.abc import Iterator

from shapecode.matching.methods import MATCHERS
from shapecode.runner.settings import ComputeSettings, Settings, built_in_variants, checked_settings
from shapecode.runner.variants import SHARED
from shapecode.studies.settings import MatchingSettings, SegmentationSettings
from shapecode.support.text import leaves
from shapecode.support.types import Json
from shapecode.training.settings import Networks

# These differ from their section, as they say whether the rest of it is used.
SWITCHES = (
    "completion.enabled",
    "matching.sets",
    "matching.slow",
    "segmentation.set",
    "correspondence.sets",
)
ALTERED = ["cuts", "noise", "clouds"]


def idle_settings(settings: Settings, user: Json) -> dict[str, str]:
    """By dotted name, why each of the `user`'s settings cannot take effect.

    One that repeats the study's own value asks for nothing, so a copy of all settings is valid.
    """
    trees = user, checked_settings({"study": settings.study}).plain(), settings.plain()
    given, before, now = (dict(leaves(tree)) for tree in trees)
    changed = [name for name in given if now.get(name) != before.get(name) and name not in SWITCHES]
    idle = {
        name: cause
        for section, cause in _unused(settings)
        for name in changed
        if f"{name}.".startswith(f"{section}.")
    }
    for section, key in ((name, key) for name, kind in SHARED.items() for key in kind.model_fields):
        name, used = f"{section}.{key}", [f"{variant}.{key}" for variant in settings.variants]
        overridden = all(one in now and now[one] != now[name] for one in used)
        repeats = name not in changed and all(one in given for one in used)
        if name in given and overridden and not repeats:
            idle[name] = f"every variant has its own; set {' and '.join(used)} instead"
    return idle


def overridden_settings(
    compute: ComputeSettings, given: Json, resources: list[str], threads: bool
) -> list[str]:
    """Faults of the `given` compute settings, if a profile sets training's resources or threads."""
    device = "cuda" if "gpu" in resources else "cpu"
    overridden = {
        "device": "device" in resources and compute.device not in ("auto", device),
        "gpu_partition": "device" in resources and device == "cpu" and compute.gpu_partition,
        "memory_mb": "mem_mb" in resources,
        "training_threads": threads,
    }
    cause = "has no effect, as the profile decides it; edit the profile, or use another"
    return [f"compute.{key}: {cause}" for key in given if overridden.get(key)]


def _unused(settings: Settings) -> Iterator[tuple[str, str]]:
    """Settings or whole sections that this study leaves unread, each with the cause."""
    for name in set(built_in_variants()) - set(settings.variants):
        yield name, f"variants does not hold {name}"
    for name in dict(settings.rasters).keys() - settings.used_rasters:
        for variant in settings.variants:
            for kind in Networks.model_fields:
                yield f"{variant}.{kind}.{name}", f"representations does not hold {name}"
        yield f"rasters.{name}", f"representations does not hold {name}"
    yield from _unused_by_data(settings)
    yield from _unused_by_tasks(settings)
    yield from _unused_external(settings)
    yield from _unused_by_matching(settings.matching)


def _unused_by_data(settings: Settings) -> Iterator[tuple[str, str]]:
    classes = settings.sets("datasets")[settings.classes.dataset]
    parts, keypoints = settings.segmentation.set, settings.correspondence.sets
    annotated, deformable = settings.sets("annotated"), settings.sets("deformable")
    rigid = [classes, *(annotated[name] for name in [parts, *keypoints] if parts != "none")]
    bases = [deformable[name] for name in _base_sets(settings.matching)]
    if not any(row.get("synthetic") for row in rigid):
        yield "generated", "this study uses no generated shapes"
    if all(row.get("synthetic") for row in rigid + bases):
        yield "data", "this study uses only generated shapes; add study=own or study=open"
    if not classes.get("unsorted"):
        yield "classes.test_share", f"{classes['title']} has a test split of its own"
        yield "classes.few_labels", f"{classes['title']} has a test split of its own"
        yield "classes.keep_clutter", f"{classes['title']} is used as it was published"
    if "validation" in classes.get("full_size", {}):
        yield "classes.validation_share", f"{classes['title']} has a validation split of its own"


def _unused_by_tasks(settings: Settings) -> Iterator[tuple[str, str]]:
    if not any(settings.rows[name].paper_heads for name in settings.variants):
        for key in SegmentationSettings.model_fields.keys() - {"folds", "categories"}:
            yield f"segmentation.{key}", "no variant has the paper's heads; see point_code"
    if not settings.completion.enabled:
        yield "completion", "completion.enabled is false"
    if not settings.correspondence.sets:
        yield "correspondence", "correspondence.sets is empty"
    if settings.segmentation.set == "none":
        for name in ("segmentation", "point_code", "correspondence"):
            yield name, "segmentation.set is none"


def _unused_external(settings: Settings) -> Iterator[tuple[str, str]]:
    parts = settings.sets("annotated").get(settings.segmentation.set, {})
    for name, results in settings.external.items():
        for one in results.maps.keys() - set(settings.matching.every_set):
            yield f"external.{name}.maps.{one}", f"matching.sets does not hold {one}"
        if parts.get("layout") != "labeled_psb":
            yield f"external.{name}.parts", "segmentation.set is neither psb nor one of datasets"


def _unused_by_matching(matching: MatchingSettings) -> Iterator[tuple[str, str]]:
    for name in set(MATCHERS) - set(matching.methods):
        yield f"matching.{name}", f"matching.methods does not hold {name}"
    if "creatures" not in _base_sets(matching):
        yield "matching.creatures", "no set of matching.sets is made of creatures"
    for key, users in (
        ("base", ALTERED),
        ("cloud_pairs", ["clouds"]),
        ("cut_pairs", ["cuts"]),
        ("noise_pairs", ["noise"]),
        ("noise_levels", ["noise"]),
    ):
        if not set(users) & set(matching.every_set):
            yield f"matching.altered.{key}", f"matching.sets does not hold {' or '.join(users)}"
    if not matching.every_set:
        yield "matching", "matching.sets is empty"


def _base_sets(matching: MatchingSettings) -> list[str]:
    base = matching.altered.base
    return [base if name in ALTERED else name for name in matching.every_set]
