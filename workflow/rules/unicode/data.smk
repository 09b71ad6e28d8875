from shapecode.representations import file_modules

# Not inputs: the last run's store is only a cache, and merging replaces it.
STORE, KEYS = RESULTS / "rasters.zarr", WORK / "raster_keys.csv"
CACHE = WORK / "library/cache"  # not an output, so that a rerun finds it
RASTERISERS = RUNS.rasterisers + (
    file_modules(NAMES) if DATA.own or "suffix" in DATA.dataset else []
)


# It succeeds even if the host is dead, and the rest is then planned around what arrived.
checkpoint download:
    output:
        outcome=DATA.attempt,
    log:
        LOGS / "download/{source}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("datasets.download:download", recipe=DATA.recipe),
    shell:
        RUN_STAGE


rule generate:
    output:
        folder=directory(WORK / "generated"),
    log:
        LOGS / "generate.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.data.stages:generate_shapes", seed=SEED, settings=CONFIG.generated),
    shell:
        RUN_STAGE


rule catalogue:
    input:
        lambda _: rules.generate.output if DATA.generated else DATA.required(DATA.dataset),
    output:
        catalogue=WORK / "catalogue.csv",
    log:
        LOGS / "catalogue.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.data.stages:list_catalogue",
            f"datasets.layouts:read_{DATA.dataset['layout']}",
            dataset=DATA.dataset,
            keep_clutter=CONFIG.classes.keep_clutter or not DATA.own,
        ),
        files=lambda _: DATA.files_of(DATA.dataset),
    shell:
        RUN_STAGE


rule rasterise:
    input:
        catalogue=rules.catalogue.output.catalogue,
    output:
        part=temp(directory(WORK / "shards/{shard}-of-{shards}.zarr")),
        outcomes=temp(WORK / "shards/{shard}-of-{shards}.csv"),
    log:
        LOGS / "rasterise/{shard}-of-{shards}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.data.stages:rasterise_shard",
            RASTERISERS,
            earlier=[STORE, KEYS],
            settings=RASTERS,
        ),
    shell:
        RUN_STAGE


# The shards are deleted once merged, so this rule carries their code too.
rule merge:
    input:
        parts=expand(rules.rasterise.output.part, shard=SHARDS, shards=len(SHARDS)),
        outcomes=expand(rules.rasterise.output.outcomes, shard=SHARDS, shards=len(SHARDS)),
    output:
        rasters=directory(STORE),
        file_keys=KEYS,
        rejected=METRICS / "rejected.csv",
    log:
        LOGS / "merge.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.data.stages:merge_rasters",
            "unicode.data.stages:rasterise_shard",
            RASTERISERS,
            settings=RASTERS,
        ),
    shell:
        RUN_STAGE


rule find_copies:
    input:
        catalogue=rules.catalogue.output.catalogue,
    output:
        copies=WORK / "copies.csv",
    log:
        LOGS / "find_copies.log",
    conda:
        ENVIRONMENT
    params:
        **stage("library.stages:find_copies", cache=CACHE),
    shell:
        RUN_STAGE


rule split:
    input:
        catalogue=rules.catalogue.output.catalogue,
        rasters=rules.merge.output.rasters,
        rejected=rules.merge.output.rejected,
        copies=rules.find_copies.output if DATA.own else [],
    output:
        split=METRICS / "split.csv",
    log:
        LOGS / "split.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.data.stages:split_shapes",
            seed=SEED,
            needs_test_split=bool(DATA.own),
            folded=DATA.folded,
            settings=CONFIG.classes,
        ),
    shell:
        RUN_STAGE


rule turn:
    input:
        catalogue=rules.catalogue.output.catalogue,
        split=rules.split.output.split,
    output:
        turned=directory(WORK / "turned/{share}.zarr"),
    log:
        LOGS / "turn/{share}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.data.stages:turn_copies", RASTERISERS, seed=SEED, settings=RASTERS),
    shell:
        RUN_STAGE


REJECTED = dict(rejected=rules.merge.output.rejected, title=Text(DATA.dataset["title"]))
FATES = dict(catalogue=rules.catalogue.output.catalogue, split=rules.split.output.split, **REJECTED)
CONTENTS.add("Data", "unicode.data.results:data_table", lambda _: arrived() and FATES)
CONTENTS.add("Data", "unicode.data.results:bad_files_table", lambda _: arrived() and REJECTED)
