rule export:
    input:
        files=lambda _: [
            of(LEAD, rules.train.output.model),
            *([of(LEAD, rules.classify.output.classifier)] if DATA.labelled else []),
            of(LEAD, rules.keep_familiar.output.familiar),
            *rules.orient.output,
            *(rules.train_added.output if CONFIG.completion.enabled else []),
            *(rules.learn_parts.output if DATA.has_parts() else []),
        ],
    output:
        model=RESULTS / "model/model.safetensors",
        orienter=RESULTS / "model/orienter.safetensors",
        classifier=[RESULTS / "model/classifier.safetensors"] if DATA.labelled else [],
    log:
        LOGS / "export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.export:export_model", folder=RESULTS / "model", archive=ARCHIVE),
    shell:
        RUN_STAGE
