rule train:
    input:
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
        teacher=lambda w: BEST_CODES if RUNS.plan(w).training.teacher else [],
        turned=lambda w: expand(rules.turn.output.turned, share=RUNS.plan(w).training.turned or []),
        start=RUNS.start,
    output:
        model=RESULTS / "variants/{variant}/model.safetensors",
        history=METRICS / "training/{variant}.csv",
        summary=METRICS / "training/{variant}.json",
    log:
        LOGS / "train/{variant}.log",
    conda:
        ENVIRONMENT
    threads: CONFIG.compute.training_threads
    resources:
        **ON_GPU,
        precision=CONFIG.compute.precision,
        compile=CONFIG.compute.compile,
        mem_mb=CONFIG.compute.memory_mb,
    params:
        **stage(
            "unicode.codes.train:train_variant",
            archive=ARCHIVE,
            curves=RESULTS / "tensorboard",
            variant=RUNS.variant,
            plan=RUNS.plan,
        )
        | dict(code=RUNS.training_digest),
    shell:
        RUN_STAGE


rule encode:
    input:
        model=rules.train.output.model,
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
    output:
        codes=RESULTS / "variants/{variant}/codes.h5",
    log:
        LOGS / "encode/{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        **ON_GPU,
    params:
        **stage("unicode.codes.train:encode_shapes", RUNS.networks),
    shell:
        RUN_STAGE


rule provenance:
    input:
        split=rules.split.output.split,
        summaries=expand(rules.train.output.summary, variant=VARIANTS),
    output:
        provenance=CONTENTS.provenance,
    log:
        LOGS / "provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.provenance:record_provenance", dataset=DATA.dataset, study=RUNS.facts()),
    shell:
        RUN_STAGE


rule tsne:
    input:
        codes=rules.encode.output.codes,
    output:
        layout=METRICS / "tsne/{variant}.csv",
    log:
        LOGS / "tsne/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.codes.tsne:lay_out_codes", seed=SEED, settings=CONFIG.tsne),
    shell:
        RUN_STAGE


rule explorer_scene:
    input:
        model=of(LEAD, rules.train.output.model),
        rasters=rules.merge.output.rasters,
        codes=of(LEAD, rules.encode.output.codes),
    output:
        scene=WORK / "explorer.json",
    log:
        LOGS / "explorer_scene.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.explorer.scene:make_scene",
            RUNS.networks,
            expand(
                "{path}:{part}", path=RUNS.drawings, part=["cloud", "cells", "mesh", "thumbnail"]
            ),
            seed=SEED,
            representations=NAMES,
            settings=CONFIG.tsne,
        ),
    shell:
        RUN_STAGE


rule orient:
    input:
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
    output:
        orienter=WORK / "orienter.safetensors",
    log:
        LOGS / "orient.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.orientation:train_orienter",
            RUNS.kinds,
            seed=SEED,
            settings=CONFIG.orientation,
        ),
    shell:
        RUN_STAGE


show(
    "The code",
    "unicode.codes.results:tsne_figure",
    lambda tag: dict(layouts=of_runs(rules.tsne.output.layout, COMPARED, tag)),
)
show(
    "Training",
    "unicode.codes.results:training_curves_figure",
    lambda tag: dict(
        histories=of_runs(rules.train.output.history, VARIANTS, tag),
        summaries=of_runs(rules.train.output.summary, VARIANTS, tag),
    ),
)
show(
    "Training",
    "unicode.codes.results:training_table",
    lambda tag: dict(summaries=of_runs(rules.train.output.summary, VARIANTS, tag)),
)
