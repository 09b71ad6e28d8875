TASKS = WORK / "annotated/{shapes}"


wildcard_constraints:
    shapes="|".join(bundled_yaml("config/annotated.yaml")),


rule annotate:
    input:
        lambda w: (
            rules.generate.output if w.shapes == "generated" else required(ANNOTATED[w.shapes])
        ),
        rasters=rules.merge.output.rasters,
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
        weights=lambda w: rules.fetch_weights.output.done if lifters(w) else [],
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
            "unicode.annotated.annotate",
            f"datasets.annotated.{ANNOTATED[w.shapes]['layout']}",
            *RASTERISERS,
        )(w),
        files=annotated_files,
    shell:
        "python -m shapecode.unicode.annotated.annotate --encoder-rasters {input.rasters:q}"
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
