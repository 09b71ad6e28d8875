rule classify:
    input:
        codes=rules.encode.output.codes,
        split=rules.split.output.split,
    output:
        opinions=WORK / "opinions/{variant}.npz",
        classifier=RESULTS / "variants/{variant}/classifier.safetensors",
        predictions=METRICS / "predictions/{variant}.csv",
    log:
        LOGS / "classify/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        variant=variant_of,
        settings=classifier_settings,
        code=code("unicode.classification.classify"),
    shell:
        "python -m shapecode.unicode.classification.classify --codes {input.codes:q}"
        " --split {input.split:q} --opinions {output.opinions:q}"
        " --variant {params.variant} --classifier {output.classifier:q}"
        " --predictions {output.predictions:q} --settings {params.settings:q} 2>&1 | tee {log:q}"


rule keep_familiar:
    input:
        codes=BEST_CODES,
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
        model=rules.train.output.model,
        opinions=rules.classify.output.opinions if LABELLED else [],
    output:
        familiar=WORK / "familiar/{variant}/familiar.safetensors",
        scores=METRICS / "blended/{variant}.csv",
    log:
        LOGS / "keep_familiar/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        kind=BEST_CODE,
        code=code("studies.library.keep_familiar"),
    shell:
        "python -m shapecode.studies.library.keep_familiar --codes {input.codes:q}"
        " --code {params.kind} --split {input.split:q} --catalogue {input.catalogue:q}"
        " --model {input.model:q} --opinions {input.opinions:q} --familiar {output.familiar:q}"
        " --scores {output.scores:q} 2>&1 | tee {log:q}"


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
        settings=lambda w: as_json(seed=SEEDS[w.tag], classifier=SETTINGS["classifier"])(w),
        code=code("unicode.classification.ensemble"),
    shell:
        "python -m shapecode.unicode.classification.ensemble --codes {input.codes:q}"
        " --classifier {input.classifier:q} --predictions {output.predictions:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule transfer:
    input:
        codes=rules.encode.output.codes,
    output:
        scores=METRICS / "transfer/{variant}.csv",
    log:
        LOGS / "transfer/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        settings=run_settings(classifier=SETTINGS["classifier"]),
        code=code("unicode.classification.transfer"),
    shell:
        "python -m shapecode.unicode.classification.transfer --codes {input.codes:q} --scores {output.scores:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


PREDICTIONS = rules.classify.output.predictions
if LABELLED:
    show(
        "Classification",
        "unicode.classification.classification_table",
        lambda tag: dict(
            predictions=of_runs(PREDICTIONS, VARIANTS, tag),
            untrained=[*UNTRAINED["untrained"], of(LEAD + tag, rules.keep_familiar.output.scores)],
            **PUBLISHED,
        ),
    )
    if TESTED and {"joint", "solo"} <= set(VARIANTS):
        show(
            "Classification",
            "unicode.classification.ensembles_table",
            lambda tag: dict(
                joint=of(f"joint{tag}", PREDICTIONS),
                ensembles=expand(rules.ensemble.output.predictions, tag=tag),
                **PUBLISHED,
            ),
        )
    show(
        "Classification",
        "unicode.classification.confusion_figure",
        lambda _: dict(predictions=of(LEAD, PREDICTIONS)),
    )
if TESTED:
    show_task(
        "Transfer",
        "unicode.classification.transfer_classification_table",
        lambda tag: dict(scores=of_runs(rules.transfer.output.scores, COMPARED, tag)),
    )
