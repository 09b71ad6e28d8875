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
        settings=loss_settings,
        code=code("unicode.translation.reconstruct", *NETWORKS, *KINDS),
    shell:
        "python -m shapecode.unicode.translation.reconstruct --model {input.model:q}"
        " --rasters {input.rasters:q} --codes {input.codes:q} --settings {params.settings:q}"
        " --device {resources.device} --quality {output.quality:q} --blends {output.blends:q}"
        " 2>&1 | tee {log:q}"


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
        settings=as_json(code_size=SETTINGS["model"]["code_size"]),
        code=code("unicode.translation.baselines", *KINDS),
    shell:
        "python -m shapecode.unicode.translation.baselines --rasters {input.rasters:q}"
        " --split {input.split:q} --quality {output.quality:q} --blends {output.blends:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule decode:
    input:
        model=of(DECODED, rules.train.output.model),
        rasters=rules.merge.output.rasters,
        codes=of(DECODED, rules.encode.output.codes),
    output:
        examples=WORK / "examples.npz",
    log:
        LOGS / "decode.log",
    conda:
        ENVIRONMENT
    params:
        settings=as_json(seed=SEED, representations=NAMES, **SETTINGS["examples"]),
        code=code("unicode.translation.decode", *NETWORKS),
    shell:
        "python -m shapecode.unicode.translation.decode --model {input.model:q} --rasters {input.rasters:q}"
        " --codes {input.codes:q} --examples {output.examples:q} --settings {params.settings:q}"
        " 2>&1 | tee {log:q}"


DECODINGS = dict(examples=rules.decode.output.examples)
show("The code", "unicode.translation.translations_figure", lambda _: DECODINGS, uses=DRAWINGS)
show("The code", "unicode.translation.interpolation_figure", lambda _: DECODINGS, uses=DRAWINGS)
show(
    "The code",
    "unicode.translation.reconstruction_table",
    lambda tag: dict(
        qualities=of_runs(rules.reconstruct.output.quality, COMPARED, tag),
        baselines=rules.reconstruct_baselines.output.quality,
    ),
)
if "voxels" in NAMES:
    show(
        "The code",
        "unicode.translation.blends_table",
        lambda tag: dict(
            blends=of_runs(rules.reconstruct.output.blends, COMPARED, tag),
            baselines=rules.reconstruct_baselines.output.blends,
        ),
    )
