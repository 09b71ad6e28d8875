ADDED_MODULES = [path_of(name, part) for name in ADDED for part in ("raster", "grid")]


rule rasterise_added:
    input:
        catalogue=rules.catalogue.output.catalogue,
        split=rules.split.output.split,
    output:
        examples=directory(WORK / "added.zarr"),
    log:
        LOGS / "rasterise_added.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.completion.rasters:rasterise_added", ADDED_MODULES[::2], settings=RASTERS),
    shell:
        RUN_STAGE


rule train_added:
    input:
        model=of(LEAD, rules.train.output.model),
        rasters=rules.merge.output.rasters,
        examples=rules.rasterise_added.output.examples,
        split=rules.split.output.split,
    output:
        encoders=WORK / "added.safetensors",
    log:
        LOGS / "train_added.log",
    conda:
        ENVIRONMENT
    resources:
        **ON_GPU,
        mem_mb=CONFIG.compute.memory_mb,
    params:
        **stage(
            "unicode.completion.stages:train_added",
            RUNS.networks,
            ADDED_MODULES,
            seed=SEED,
            settings=CONFIG.completion,
        ),
    shell:
        RUN_STAGE


rule complete:
    input:
        model=rules.train_added.input.model,
        encoders=rules.train_added.output.encoders,
        rasters=rules.merge.output.rasters,
        examples=rules.rasterise_added.output.examples,
        split=rules.split.output.split,
    output:
        quality=METRICS / "completion.csv",
    log:
        LOGS / "complete.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.completion.stages:measure_completion",
            RUNS.networks,
            RUNS.kinds,
            ADDED_MODULES,
        ),
    shell:
        RUN_STAGE


if CONFIG.completion.enabled:
    show(
        "The code",
        "unicode.translation.results:completion_table",
        lambda _: dict(quality=rules.complete.output.quality),
    )
