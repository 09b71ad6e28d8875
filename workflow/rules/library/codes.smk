from shapecode.embedders.untrained import GEOMETRIC, READY, UNTRAINED as CODES

LIBRARY_CACHE = WORK / "library/cache"  # not an output, so that a rerun finds it
# Loaded by name, or not code, so a digest of imports cannot see them.
# What teaches a variant, and what the exported model is weighed against.
BEST_CODE = READY if READY in LIBRARY["codes"] else GEOMETRIC
CALIBRATION = content("embedders/calibration.npz")


wildcard_constraints:
    code="|".join(CODES),
    collection="|".join(COLLECTIONS),


use rule catalogue as catalogue_benchmark with:
    input:
        lambda w: required(COLLECTIONS[w.collection]),
    output:
        catalogue=WORK / "library/{collection}/catalogue.csv",
    log:
        LOGS / "library/{collection}/catalogue.log",
    params:
        settings=lambda w: as_json(dataset=COLLECTIONS[w.collection], keep_clutter=True)(w),
        code=lambda w: code(
            "unicode.data.catalogue", f"datasets.{COLLECTIONS[w.collection]['layout']}"
        )(w),
        files=lambda w: fingerprint(source_paths(COLLECTIONS[w.collection]))(w),


rule fetch_weights:
    output:
        done=LIBRARY_CACHE / "weights.done",
    log:
        LOGS / "library/fetch_weights.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=subpath(output.done, parent=True),
        settings=as_json(weights=LIBRARY["weights"]),
        code=code("studies.library.fetch_weights"),
    shell:
        "python -m shapecode.studies.library.fetch_weights --folder {params.folder:q}"
        " --done {output.done:q} --settings {params.settings:q} 2>&1 | tee {log:q}"


rule encode_shard:
    input:
        catalogue=lambda w: (
            rules.catalogue if w.collection == "shapes" else rules.catalogue_benchmark
        ).output.catalogue,
        weights=lambda w: rules.fetch_weights.output.done if w.code == READY else [],
    output:
        part=WORK / "library/{collection}/{code}/{shard}-of-{shards}.h5",
    log:
        LOGS / "library/{collection}/{code}/{shard}-of-{shards}.log",
    conda:
        ENVIRONMENT
    resources:
        device="cpu" if COMPUTE["device"] == "cpu" else "auto",
    params:
        cache=str(LIBRARY_CACHE),
        settings=lambda w: as_json(
            benchmark=w.collection != "shapes",
            weights=LIBRARY["weights"],
        )(w),
        code=code("studies.library.encode_shard"),
        calibration=CALIBRATION,
    shell:
        "python -m shapecode.studies.library.encode_shard --catalogue {input.catalogue:q}"
        " --code {wildcards.code} --shard {wildcards.shard} --shards {wildcards.shards}"
        " --device {resources.device} --cache {params.cache:q} --part {output.part:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule merge_shards:
    input:
        parts=expand(
            rules.encode_shard.output.part, shard=SHARDS, shards=len(SHARDS), allow_missing=True
        ),
    output:
        codes=RESULTS / "library/{collection}/{code}.h5",
    log:
        LOGS / "library/{collection}/{code}/merge.log",
    conda:
        ENVIRONMENT
    params:
        code=code("studies.library.merge_shards"),
    shell:
        "python -m shapecode.studies.library.merge_shards --parts {input.parts:q}"
        " --code {wildcards.code} --codes {output.codes:q} 2>&1 | tee {log:q}"


rule score_classes:
    input:
        codes=expand(rules.merge_shards.output.codes, collection="shapes", allow_missing=True),
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
    output:
        scores=METRICS / "library/{code}.csv",
    log:
        LOGS / "library/shapes/{code}/score.log",
    conda:
        ENVIRONMENT
    params:
        code=code("studies.library.score_classes"),
    shell:
        "python -m shapecode.studies.library.score_classes --codes {input.codes:q}"
        " --code {wildcards.code} --split {input.split:q} --catalogue {input.catalogue:q}"
        " --scores {output.scores:q} 2>&1 | tee {log:q}"
