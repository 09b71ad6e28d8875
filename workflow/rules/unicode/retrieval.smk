rule retrieve:
    input:
        codes=rules.encode.output.codes,
        classifier=rules.classify.output.classifier if DATA.tested else [],
        rasters=rules.merge.output.rasters,
        catalogue=rules.catalogue.output.catalogue,
    output:
        lists=directory(RESULTS / "variants/{variant}/ranked_lists"),
        scores=METRICS / "retrieval/{variant}.csv",
    log:
        LOGS / "retrieve/{variant}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.retrieval.stages:retrieve_shapes", RUNS.kinds),
    shell:
        RUN_STAGE


rule query:
    input:
        codes=of(LEAD, rules.encode.output.codes),
        rasters=rules.merge.output.rasters,
    output:
        examples=WORK / "queries.npz",
    log:
        LOGS / "query.log",
    conda:
        ENVIRONMENT
    params:
        **stage("unicode.retrieval.stages:query_examples", seed=SEED, representations=NAMES),
    shell:
        RUN_STAGE


RETRIEVED = rules.retrieve.output.scores
if DATA.tested:
    show_task(
        "Retrieval",
        "unicode.retrieval.results:retrieval_table",
        lambda tag: dict(
            scores=of_runs(RETRIEVED, COMPARED, tag), untrained=WHOLE_FILE_SCORES[tag], **PUBLISHED
        ),
    )
show_task(
    "Retrieval",
    "unicode.retrieval.results:retrieval_figure",
    lambda _: dict(examples=rules.query.output.examples),
    uses=RUNS.drawings,
)
show_task(
    "Retrieval",
    "unicode.retrieval.results:cross_retrieval_table",
    lambda tag: dict(scores=of_runs(RETRIEVED, COMPARED, tag)),
)
