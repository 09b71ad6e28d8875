rule classify:
    input:
        codes=rules.encode.output.codes,
    output:
        classifier=RESULTS / "variants/{variant}/classifier.safetensors",
        predictions=METRICS / "predictions/{variant}.csv",
    log:
        LOGS / "classify/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        variant=variant_of,
        settings=run_settings(classifier=SETTINGS["classifier"]),
        code=code("stages.classify"),
    shell:
        "python -m shapecode.stages.classify --codes {input.codes:q}"
        " --variant {params.variant} --classifier {output.classifier:q}"
        " --predictions {output.predictions:q} --settings {params.settings:q} 2>&1 | tee {log:q}"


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
        code=code("stages.ensemble"),
    shell:
        "python -m shapecode.stages.ensemble --codes {input.codes:q}"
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
        code=code("stages.transfer"),
    shell:
        "python -m shapecode.stages.transfer --codes {input.codes:q} --scores {output.scores:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"
