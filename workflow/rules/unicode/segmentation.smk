TASKS, ANNOTATED, PARTS = WORK / "annotated/{shapes}", DATA.annotated, DATA.parts
# Parts are learned with the image model's features, if the study has that model.
WITH_IMAGES = [PARTS] if BEST_CODE == "ready" else []


rule annotate:
    input:
        lambda w: (
            rules.generate.output
            if w.shapes == "generated"
            else DATA.required(ANNOTATED[w.shapes])
        ),
        lambda w: rules.fetch_weights.output if w.shapes in WITH_IMAGES else [],
        encoder_rasters=rules.merge.output.rasters,
        encoder_split=rules.split.output.split,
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
        **stage(
            "unicode.annotated.annotate:annotate_set",
            lambda w: f"datasets.annotated.layouts:read_{ANNOTATED[w.shapes]['layout']}",
            RUNS.rasterisers,
            dataset=lambda w: ANNOTATED[w.shapes],
            teacher=lambda w: ANNOTATED[ANNOTATED[w.shapes]["teacher"]]["title"],
            image_features=lambda w: w.shapes in WITH_IMAGES,
            cache=CACHE,
            settings=WEIGHTS,
        ),
        files=lambda w: DATA.files_of(ANNOTATED[w.shapes]),
    shell:
        RUN_STAGE


use rule encode as encode_annotated with:
    input:
        model=rules.train.output.model,
        rasters=rules.annotate.output.rasters,
        split=rules.annotate.output.split,
    output:
        codes=RESULTS / "variants/{variant}/codes_{shapes}.h5",
    log:
        LOGS / "encode/{variant}-{shapes}.log",


ANNOTATIONS, ANNOTATED_CODES = (
    rules.annotate.output.annotations,
    rules.encode_annotated.output.codes,
)


rule segment:
    input:
        annotations=expand(ANNOTATIONS, shapes=PARTS),
        codes=lambda w: expand(ANNOTATED_CODES, variant=RUNS.name(w), shapes=PARTS),
    output:
        scores=METRICS / "segmentation/{heads}.csv",
        examples=WORK / "segmentation/{heads}.npz",
    log:
        LOGS / "segment/{heads}.log",
    conda:
        ENVIRONMENT
    resources:
        **FOR_HEADS,
    params:
        **stage(
            "unicode.segmentation.stages:segment_shapes",
            variant=RUNS.variant,
            seed=RUNS.seed,
            aligned=RUNS.is_aligned,
            more=RUNS.segmentation_settings,
        ),
    shell:
        RUN_STAGE


rule learn_parts:
    input:
        annotations=expand(ANNOTATIONS, shapes=PARTS),
        codes=expand(ANNOTATED_CODES, variant=LEAD, shapes=PARTS),
    output:
        parts=WORK / "parts.safetensors",
    log:
        LOGS / "learn_parts.log",
    conda:
        ENVIRONMENT
    resources:
        **FOR_HEADS,
    params:
        **stage("unicode.segmentation.stages:learn_parts", seed=SEED, settings=CONFIG.point_code),
    shell:
        RUN_STAGE


rule score_external_parts:
    input:
        list(DATA.external("parts").values()),
        lambda _: DATA.required(ANNOTATED[PARTS]),
    output:
        scores=METRICS / "external/parts.csv",
    log:
        LOGS / "external/parts.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.external_results:score_part_labels",
            folders=lambda _: DATA.external("parts"),
            dataset=lambda _: ANNOTATED[PARTS],
        ),
        files=lambda _: folders_fingerprint(DATA.external("parts").values()),
        meshes=lambda _: DATA.files_of(ANNOTATED[PARTS]),
    shell:
        RUN_STAGE


EXTERNAL_PARTS = list(rules.score_external_parts.output) if DATA.external("parts") else []
SEGMENTED = rules.segment.output
if PARTS in ANNOTATED:
    CONTENTS.show_heads(
        "Segmentation",
        "unicode.segmentation.results:segmentation_table",
        [PARTS],
        dict(external=EXTERNAL_PARTS, **PUBLISHED),
        scores=SEGMENTED.scores,
    )
    CONTENTS.show_heads(
        "Segmentation",
        "unicode.segmentation.results:segmentation_figure",
        [PARTS],
        examples=SEGMENTED.examples,
    )
    if RUNS.paper_heads:
        CONTENTS.show_heads(
            "Transfer",
            "unicode.segmentation.results:transfer_segmentation_table",
            [PARTS],
            scores=SEGMENTED.scores,
        )
