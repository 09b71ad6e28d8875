from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/unicode/data.smk"
include: "workflow/rules/library.smk"
include: "workflow/rules/unicode/codes.smk"
include: "workflow/rules/unicode/classification.smk"
include: "workflow/rules/unicode/translation.smk"
include: "workflow/rules/unicode/retrieval.smk"
include: "workflow/rules/unicode/segmentation.smk"
include: "workflow/rules/unicode/keypoints.smk"
include: "workflow/rules/unicode/export.smk"
include: "workflow/rules/drc.smk"


for task in CONFIG.extra_tasks:

    include: source_of(task).with_name("rules.smk")


include: "workflow/rules/report.smk"
include: "workflow/rules/running.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        lambda _: rules.export.output if arrived() else [],
        lambda _: CONTENTS.files(),


rule data:
    input:
        lambda _: DATA.attempts(DATA.wanted_rows()),


rule rasters:
    input:
        rules.split.output,


rule codes:
    input:
        expand(rules.encode.output, variant=RUNS.plans),


rule ready_codes:
    input:
        expand(rules.merge_shards.output, collection="shapes", code="ready"),


rule model:
    input:
        rules.export.output,


rule tasks:
    input:
        lambda _: CONTENTS.files("tasks"),


rule matching:
    input:
        lambda _: CONTENTS.files("matching"),


# The study with all its slow sets. Each is a target too: the matching results with that set.
rule everything:
    input:
        rules.all.input,


for slow in MATCHING.slow:

    rule:
        name:
            slow
        input:
            rules.matching.input,
