rule classify:
    input:
        codes=rules.encode.output.codes,
        split=rules.split.output.split,
    output:
        held_out=WORK / "held_out/{variant}.npz",
        classifier=RESULTS / "variants/{variant}/classifier.safetensors",
        predictions=METRICS / "predictions/{variant}.csv",
    log:
        LOGS / "classify/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.classification.stages:classify_codes",
            variant=RUNS.variant,
            seed=RUNS.seed,
            aligned=RUNS.is_aligned,
            settings=CONFIG.classifier,
        ),
    shell:
        RUN_STAGE


rule keep_familiar:
    input:
        codes=BEST_CODES,
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
        model=rules.train.output.model,
        trained_predictions=rules.classify.output.held_out if DATA.labelled else [],
    output:
        familiar=WORK / "familiar/{variant}/familiar.safetensors",
        scores=METRICS / "blended/{variant}.csv",
    log:
        LOGS / "keep_familiar/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("library.scoring:fit_blend", code=BEST_CODE),
    shell:
        RUN_STAGE


rule ensemble:
    input:
        codes=of("solo{tag}", rules.encode.output.codes),
        classifier=of("solo{tag}", rules.classify.output.classifier),
    output:
        predictions=METRICS / "predictions/ensembles{tag}.csv",
    log:
        LOGS / "ensemble/solo{tag}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.classification.stages:classify_by_ensembles",
            seed=lambda w: RUNS.tags[w.tag],
            settings=CONFIG.classifier,
        ),
    shell:
        RUN_STAGE


rule transfer:
    input:
        codes=rules.encode.output.codes,
    output:
        scores=METRICS / "transfer/{variant}.csv",
        by_shape=METRICS / "transfer/by_shape/{variant}.csv",
    log:
        LOGS / "transfer/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.classification.stages:transfer_classifiers",
            seed=RUNS.seed,
            settings=CONFIG.classifier,
        ),
    shell:
        RUN_STAGE


PREDICTIONS = rules.classify.output.predictions
if DATA.labelled:
    show(
        "Classification",
        "unicode.classification.results:classification_table",
        lambda tag: dict(
            predictions=of_runs(PREDICTIONS, VARIANTS, tag),
            untrained=[*WHOLE_FILE_SCORES[tag], of(LEAD + tag, rules.keep_familiar.output.scores)],
            **PUBLISHED,
        ),
    )
    if DATA.tested and {"joint", "solo"} <= set(VARIANTS):
        show(
            "Classification",
            "unicode.classification.results:ensembles_table",
            lambda tag: dict(
                joint=of(f"joint{tag}", PREDICTIONS),
                ensembles=expand(rules.ensemble.output.predictions, tag=tag),
                **PUBLISHED,
            ),
        )
    show(
        "Classification",
        "unicode.classification.results:confusion_figure",
        lambda _: dict(predictions=of(LEAD, PREDICTIONS)),
    )
if DATA.tested:
    show_task(
        "Transfer",
        "unicode.classification.results:transfer_classification_table",
        lambda tag: dict(scores=of_runs(rules.transfer.output.scores, COMPARED, tag)),
    )
if RUNS.swept:
    show(
        "Training",
        "unicode.codes.results:sweep_table",
        lambda tag: dict(
            summaries=of_runs(rules.train.output.summary, RUNS.swept, tag),
            histories=of_runs(rules.train.output.history, RUNS.swept, tag),
            predictions=of_runs(PREDICTIONS, RUNS.swept, tag) if DATA.labelled else [],
            swept=Text(json.dumps(RUNS.swept)),
        ),
    )
