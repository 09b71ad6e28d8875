TASKS = WORK / "annotated/{shapes}"
HEAD = {key: value for key, value in SETTINGS["correspondence"].items() if key != "sets"}
RESOLUTIONS = {name: row["resolution"] for name, row in RASTERS.items() if "resolution" in row}


wildcard_constraints:
    shapes="|".join(bundled_yaml("config/annotated.yaml")),
    owner="|".join(name + tag for name in ("joint", "solo", "local") for tag in SEEDS),


rule annotate:
    input:
        lambda w: (
            rules.generate.output if w.shapes == "generated" else required(ANNOTATED[w.shapes])
        ),
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
    output:
        rasters=directory(TASKS / "rasters.zarr"),
        split=TASKS / "split.csv",
        annotations=TASKS / "annotations.npz",
        about=METRICS / "annotated/{shapes}.json",
    log:
        LOGS / "annotate/{shapes}.log",
    conda:
        ENVIRONMENT
    params:
        settings=annotation_settings,
        code=lambda w: code(
            "stages.annotate", f"datasets.annotated.{ANNOTATED[w.shapes]['layout']}"
        )(w),
        files=annotated_files,
    shell:
        "python -m shapecode.stages.annotate --encoder-rasters {input.rasters:q}"
        " --encoder-split {input.split:q} --catalogue {input.catalogue:q}"
        " --rasters {output.rasters:q} --split {output.split:q}"
        " --annotations {output.annotations:q} --about {output.about:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


use rule encode as encode_annotated with:
    input:
        model=rules.train.output.model,
        rasters=rules.annotate.output.rasters,
        split=rules.annotate.output.split,
    output:
        codes=RESULTS / "variants/{variant}/codes_{shapes}.h5",
    log:
        LOGS / "encode/{variant}-{shapes}.log",


PART_SHAPES = expand(rules.annotate.output.annotations, shapes=PARTS)[0]


rule segment:
    input:
        annotations=PART_SHAPES,
        codes=lambda w: owner_codes(w.owner, PARTS),
    output:
        scores=METRICS / "segmentation/{owner}.csv",
        examples=WORK / "segmentation/{owner}.npz",
    log:
        LOGS / "segment/{owner}.log",
    conda:
        ENVIRONMENT
    params:
        owner=lambda w: w.owner.partition("-")[0],
        settings=segmentation_settings,
        code=code("stages.segment"),
    shell:
        "python -m shapecode.stages.segment --annotations {input.annotations:q}"
        " --codes {input.codes:q} --owner {params.owner} --scores {output.scores:q}"
        " --examples {output.examples:q} --settings {params.settings:q} 2>&1 | tee {log:q}"


rule register:
    input:
        training=teacher_shapes,
        tested=rules.annotate.output.annotations,
    output:
        pairs=TASKS / "training_pairs.npz",
    log:
        LOGS / "register/{shapes}.log",
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: as_json(
            seed=SEED,
            trained_on=ANNOTATED[w.shapes]["trained_on"],
            partners=HEAD["partners"],
            max_shapes=HEAD["max_shapes"],
        )(w),
        code=code("stages.register"),
    shell:
        "python -m shapecode.stages.register --training {input.training:q}"
        " --tested {input.tested:q} --pairs {output.pairs:q} --settings {params.settings:q}"
        " 2>&1 | tee {log:q}"


rule correspond:
    input:
        pairs=rules.register.output.pairs,
        training_shapes=teacher_shapes,
        training_codes=lambda w: owner_codes(w.owner, ANNOTATED[w.shapes]["teacher"]),
        annotations=rules.annotate.output.annotations,
        codes=lambda w: owner_codes(w.owner, w.shapes),
    output:
        curves=METRICS / "correspondence/{shapes}/{owner}.csv",
        examples=TASKS / "matches_{owner}.npz",
    log:
        LOGS / "correspond/{owner}-{shapes}.log",
    conda:
        ENVIRONMENT
    params:
        owner=lambda w: w.owner.partition("-")[0],
        settings=lambda w: as_json(
            seed=RUNS[owner_run(w.owner)][1],
            title=ANNOTATED[w.shapes]["title"],
            trained_on=ANNOTATED[w.shapes]["trained_on"],
            resolutions=RESOLUTIONS,
            **HEAD,
        )(w),
        code=code("stages.correspond"),
    shell:
        "python -m shapecode.stages.correspond --pairs {input.pairs:q}"
        " --training-shapes {input.training_shapes:q}"
        " --training-codes {input.training_codes:q} --annotations {input.annotations:q}"
        " --codes {input.codes:q} --owner {params.owner} --curves {output.curves:q}"
        " --examples {output.examples:q} --settings {params.settings:q} 2>&1 | tee {log:q}"
