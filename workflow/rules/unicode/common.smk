from shapecode.representations import file_modules, path_of
from shapecode.support.choices import compared_variants, is_aligned, lead_variant
from shapecode.training.key import training_digest
from shapecode.training.variants import networks_path, variant_settings
from shapecode.unicode.annotated import LOCAL

NAMES, VARIANTS = list(map(short_name, SETTINGS["representations"])), SETTINGS["variants"]
RASTERS = {name: SETTINGS["rasters"].get(name, {}) for name in NAMES}
LEAD, COMPARED = lead_variant(SETTINGS), compared_variants(SETTINGS)
PAPER_HEADS = [name for name in COMPARED if SETTINGS[name].get("paper_heads")]
# The paper's figures show the paper's model, if the study has it.
DECODED = next((name for name in PAPER_HEADS if is_aligned(SETTINGS, name)), LEAD)
# A run is a variant and a tag. The first seed's tag is empty.
SEEDS = {f"-seed{seed}" if index else "": seed for index, seed in enumerate(SETTINGS["seeds"])}
RUNS = {variant + tag: (variant, seed) for variant in VARIANTS for tag, seed in SEEDS.items()}
PROVENANCE = METRICS / "provenance.json"
PUBLISHED = dict(published=f"{workflow.basedir}/config/published_unicode.yaml")
# Modules that are loaded by name, which a digest of imports cannot see.
KINDS, DRAWINGS = ([path_of(name, part) for name in NAMES] for part in ("raster", "drawing"))
NETWORKS = sorted(
    {networks_path(name, SETTINGS[variant]) for name in NAMES for variant in VARIANTS}
)
RASTERISERS = [f"{path}:rasterise" for path in KINDS]
READERS = file_modules(NAMES) if OWN or "suffix" in DATASET else []  # others hold only meshes


wildcard_constraints:
    variant="|".join(RUNS),
    heads="|".join(name + tag for name in [*PAPER_HEADS, LOCAL] for tag in SEEDS),
    tag=r"(-seed\d+)?",
    shard=r"\d+",


def show(section, module, inputs, **options):
    """List a table or figure of the trained code. It also gets the provenance, for its caption."""

    def captioned(tag):
        given = arrived(DATASET) and inputs(tag)
        return given and given | dict(provenance=PROVENANCE)

    CONTENTS.add(section, module, captioned, **options)


def show_task(section, module, inputs, **options):
    show(section, module, inputs, target="tasks", **options)


def of(variant, pattern):
    return expand(pattern, variant=variant)[0]


def of_runs(pattern, variants, tag):
    return expand(pattern, variant=[variant + tag for variant in variants])


def variant_of(wildcards):
    return RUNS[wildcards.variant][0]


def run_settings(**more):
    return lambda wildcards: as_json(seed=RUNS[wildcards.variant][1], **more)(wildcards)


def training_settings(wildcards):
    return run_settings(**variant_settings(SETTINGS, variant_of(wildcards)))(wildcards)


def teacher_codes(wildcards):
    return BEST_CODES if SETTINGS[variant_of(wildcards)].get("teacher") else []


def turned_copies(wildcards):
    share = SETTINGS[variant_of(wildcards)].get("turned")
    return expand(rules.turn.output.turned, share=share) if share else []


def training_code(wildcards):
    return training_digest(NAMES, variant_settings(SETTINGS, variant_of(wildcards)))


def classifier_settings(wildcards):
    aligned = is_aligned(SETTINGS, variant_of(wildcards))
    return run_settings(classifier=SETTINGS["classifier"], aligned=aligned)(wildcards)


def loss_settings(wildcards):
    return as_json(**variant_settings(SETTINGS, variant_of(wildcards))["loss"])(wildcards)


def heads_variant(wildcards):
    return wildcards.heads.partition("-")[0]


def run_of(heads):
    """Point codes join the lead variant's code."""
    name, dash, tag = heads.partition("-")
    return (LEAD if name == LOCAL else name) + dash + tag


def heads_codes(heads, shapes):
    return expand(rules.encode_annotated.output.codes, variant=run_of(heads), shapes=shapes)[0]


def heads_settings(wildcards, **more):
    variant, seed = RUNS[run_of(wildcards.heads)]
    return as_json(seed=seed, aligned=is_aligned(SETTINGS, variant), **more)(wildcards)


def of_heads(sets, tag, **patterns):
    """The results of every head on these sets, or nothing if none of the sets has arrived."""
    sets = [name for name in sets if name in annotated_at_hand()]
    heads = [name + tag for name in (*PAPER_HEADS, LOCAL)]
    files = {key: expand(pattern, shapes=sets, heads=heads) for key, pattern in patterns.items()}
    return files | dict(abouts=expand(rules.annotate.output.about, shapes=sets)) if sets else {}


def with_published(inputs, published=PUBLISHED):
    return inputs and inputs | published


def teacher_shapes(wildcards):
    teacher = ANNOTATED[wildcards.shapes]["teacher"]
    return expand(rules.annotate.output.annotations, shapes=teacher)[0]


def annotation_settings(wildcards):
    row = ANNOTATED[wildcards.shapes]
    return as_json(
        dataset=row,
        teacher=ANNOTATED[row["teacher"]]["title"],
        image_features=lifters(wildcards), cache=str(LIBRARY_CACHE), weights=LIBRARY["weights"],
    )(wildcards)


def lifters(wildcards):
    """Parts are learned with the image model's features, if the study has that model."""
    return wildcards.shapes == PARTS and BEST_CODE == READY


def segmentation_settings(wildcards):
    settings = SETTINGS["segmentation"]
    if heads_variant(wildcards) == LOCAL:
        settings = {"folds": settings["folds"], "point_code": SETTINGS["point_code"]}
    return heads_settings(wildcards, **settings)
