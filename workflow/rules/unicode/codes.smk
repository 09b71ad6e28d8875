rule train:
    input:
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
        teacher=teacher_codes,
        turned=turned_copies,
    output:
        model=RESULTS / "variants/{variant}/model.safetensors",
        history=METRICS / "training/{variant}.csv",
        summary=METRICS / "training/{variant}.json",
    log:
        LOGS / "train/{variant}.log",
    conda:
        ENVIRONMENT
    threads: COMPUTE["training_threads"]
    resources:
        **ON_GPU,
        precision=COMPUTE["precision"],
        compile=COMPUTE["compile"],
        mem_mb=COMPUTE["memory_mb"],
    params:
        archive=str(ARCHIVE),
        variant=variant_of,
        settings=training_settings,
        code=training_code,
    shell:
        "python -m shapecode.unicode.codes.train --rasters {input.rasters:q} --split {input.split:q}"
        " --variant {params.variant} --device {resources.device} --archive {params.archive:q}"
        " --teacher {input.teacher:q} --turned {input.turned:q}"
        " --precision {resources.precision} --compile-step {resources.compile}"
        " --model {output.model:q} --history {output.history:q} --summary {output.summary:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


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
        code=code("unicode.codes.encode", *NETWORKS),
    shell:
        "python -m shapecode.unicode.codes.encode --model {input.model:q} --rasters {input.rasters:q}"
        " --split {input.split:q} --device {resources.device} --codes {output.codes:q}"
        " 2>&1 | tee {log:q}"


rule provenance:
    input:
        split=rules.split.output.split,
        summaries=expand(rules.train.output.summary, variant=VARIANTS),
    output:
        provenance=PROVENANCE,
    log:
        LOGS / "provenance.log",
    conda:
        ENVIRONMENT
    params:
        settings=as_json(
            dataset=DATASET,
            representations=NAMES,
            compared=COMPARED,
            lead=LEAD,
            decoded=DECODED,
            titles={name: SETTINGS[name].get("title", name) for name in VARIANTS},
            paper_heads=[(name, is_aligned(SETTINGS, name)) for name in PAPER_HEADS],
        ),
        code=code("unicode.record_provenance"),
    shell:
        "python -m shapecode.unicode.record_provenance --split {input.split:q}"
        " --summaries {input.summaries:q} --provenance {output.provenance:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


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
        settings=as_json(seed=SEED, **SETTINGS["tsne"]),
        code=code("unicode.codes.tsne"),
    shell:
        "python -m shapecode.unicode.codes.tsne --codes {input.codes:q} --layout {output.layout:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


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
        settings=as_json(seed=SEED, representations=NAMES, **SETTINGS["tsne"]),
        code=code(
            "unicode.explorer.scene",
            *NETWORKS,
            *(
                f"{path}:{part}"
                for path in DRAWINGS
                for part in ("cloud", "cells", "mesh", "thumbnail")
            ),
        ),
    shell:
        "python -m shapecode.unicode.explorer.scene --model {input.model:q} --rasters {input.rasters:q}"
        " --codes {input.codes:q} --scene {output.scene:q} --settings {params.settings:q}"
        " 2>&1 | tee {log:q}"


show(
    "The code",
    "unicode.codes.tsne_figure",
    lambda tag: dict(layouts=of_runs(rules.tsne.output.layout, COMPARED, tag)),
)
show(
    "Training",
    "unicode.codes.training_curves_figure",
    lambda tag: dict(
        histories=of_runs(rules.train.output.history, VARIANTS, tag),
        summaries=of_runs(rules.train.output.summary, VARIANTS, tag),
    ),
)
show(
    "Training",
    "unicode.codes.training_table",
    lambda tag: dict(summaries=of_runs(rules.train.output.summary, VARIANTS, tag)),
)
