# What teaches a variant, and what the exported model is weighed against.
BEST_CODE = "ready" if "ready" in CONFIG.library.codes else "geometric"
WEIGHTS = CONFIG.library.changed(codes=["ready"], sets=[])  # the other two change no code


use rule catalogue as catalogue_benchmark with:
    input:
        lambda w: DATA.required(DATA.collections[w.collection]),
    output:
        catalogue=WORK / "library/{collection}/catalogue.csv",
    log:
        LOGS / "library/{collection}/catalogue.log",
    params:
        **stage(
            "unicode.data.stages:list_catalogue",
            lambda w: f"datasets.layouts:read_{DATA.collections[w.collection]['layout']}",
            dataset=lambda w: DATA.collections[w.collection],
            keep_clutter=True,
        ),
        files=lambda w: DATA.files_of(DATA.collections[w.collection]),


rule fetch_weights:
    output:
        done=CACHE / "weights.done",
    log:
        LOGS / "library/fetch_weights.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("library.stages:fetch_weights", cache=CACHE, settings=WEIGHTS),
    shell:
        RUN_STAGE


rule encode_shard:
    input:
        lambda w: rules.fetch_weights.output if w.code == "ready" else [],
        catalogue=lambda w: (
            rules.catalogue if w.collection == "shapes" else rules.catalogue_benchmark
        ).output.catalogue,
    output:
        part=WORK / "library/{collection}/{code}/{shard}-of-{shards}.h5",
    log:
        LOGS / "library/{collection}/{code}/{shard}-of-{shards}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "library.stages:encode_shard",
            cache=CACHE,
            benchmark=lambda w: w.collection != "shapes",
            settings=WEIGHTS,
        ),
        calibration=content("embedders/calibration.npz"),
    shell:
        RUN_STAGE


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
        **stage("library.stages:merge_shards"),
    shell:
        RUN_STAGE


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
        **stage("library.scoring:score_classes"),
    shell:
        RUN_STAGE


rule score_external_codes:
    input:
        codes=lambda w: Path(CONFIG.external[w.external].codes).expanduser(),
        split=rules.split.output.split,
        catalogue=rules.catalogue.output.catalogue,
    output:
        scores=METRICS / "external/{external}/codes{tag}.csv",
    log:
        LOGS / "external/{external}/codes{tag}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.external_results:score_codes",
            title=lambda w: CONFIG.external[w.external].title or w.external,
            seed=lambda w: RUNS.tags[w.tag],
            settings=CONFIG.classifier,
        ),
    shell:
        RUN_STAGE


EXTERNAL_CODES = [name for name, one in CONFIG.external.items() if one.codes]
# By a seed's tag, the scores of the codes that are made from whole files.
WHOLE_FILE_SCORES = {
    tag: expand(rules.score_classes.output.scores, code=CONFIG.library.codes)
    + expand(rules.score_external_codes.output.scores, external=EXTERNAL_CODES, tag=[tag])
    for tag in RUNS.tags
}
BEST_CODES = expand(rules.merge_shards.output.codes, collection="shapes", code=BEST_CODE)
if "psb_retrieval" in DATA.collections:
    CONTENTS.add(
        "Retrieval",
        "library.scoring:ready_retrieval_table",
        lambda _: arrived(DATA.collections["psb_retrieval"])
        and dict(
            codes=expand(
                rules.merge_shards.output.codes,
                collection="psb_retrieval",
                code=CONFIG.library.codes,
            )
        ),
        target="tasks",
    )
