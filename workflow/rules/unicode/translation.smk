rule reconstruct:
    input:
        model=rules.train.output.model,
        rasters=rules.merge.output.rasters,
        codes=rules.encode.output.codes,
    output:
        quality=METRICS / "reconstruction/{variant}.csv",
        blends=METRICS / "blends/{variant}.csv",
    log:
        LOGS / "reconstruct/{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        **ON_GPU,
    params:
        **stage(
            "unicode.translation.stages:reconstruct_shapes",
            RUNS.networks,
            RUNS.kinds,
            settings=lambda w: RUNS.plan(w).loss,
        ),
    shell:
        RUN_STAGE


rule reconstruct_baselines:
    input:
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
    output:
        quality=METRICS / "reconstruction_baselines.csv",
        blends=METRICS / "blend_baselines.csv",
    log:
        LOGS / "reconstruct_baselines.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.translation.baselines:reconstruct_by_baselines",
            RUNS.kinds,
            code_size=CONFIG.model.code_size,
        ),
    shell:
        RUN_STAGE


rule decode:
    input:
        model=of(RUNS.decoded, rules.train.output.model),
        rasters=rules.merge.output.rasters,
        codes=of(RUNS.decoded, rules.encode.output.codes),
    output:
        examples=WORK / "examples.npz",
    log:
        LOGS / "decode.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.translation.stages:decode_examples",
            RUNS.networks,
            seed=SEED,
            representations=NAMES,
            settings=CONFIG.examples,
        ),
    shell:
        RUN_STAGE


DECODINGS = dict(examples=rules.decode.output.examples)
for figure in ("glance", "translations", "interpolation"):
    show(
        "The code",
        f"unicode.translation.results:{figure}_figure",
        lambda _: DECODINGS,
        uses=RUNS.drawings,
    )
show(
    "The code",
    "unicode.translation.results:reconstruction_table",
    lambda tag: dict(
        qualities=of_runs(rules.reconstruct.output.quality, COMPARED, tag),
        baselines=rules.reconstruct_baselines.output.quality,
    ),
)
if "voxels" in NAMES:
    show(
        "The code",
        "unicode.translation.results:blends_table",
        lambda tag: dict(
            blends=of_runs(rules.reconstruct.output.blends, COMPARED, tag),
            baselines=rules.reconstruct_baselines.output.blends,
        ),
    )
