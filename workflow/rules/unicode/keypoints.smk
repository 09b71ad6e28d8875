HEAD = CONFIG.correspondence.changed(sets=[])  # adding a set reruns no other


rule register:
    input:
        training=lambda w: expand(ANNOTATIONS, shapes=ANNOTATED[w.shapes]["teacher"]),
        tested=ANNOTATIONS,
    output:
        pairs=TASKS / "training_pairs.npz",
    log:
        LOGS / "register/{shapes}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "unicode.keypoints.register:register_pairs",
            seed=SEED,
            trained_on=lambda w: ANNOTATED[w.shapes]["trained_on"],
            partners=HEAD.partners,
            max_shapes=HEAD.max_shapes,
        ),
    shell:
        RUN_STAGE


rule correspond:
    input:
        pairs=rules.register.output.pairs,
        training_shapes=lambda w: expand(ANNOTATIONS, shapes=ANNOTATED[w.shapes]["teacher"]),
        training_codes=lambda w: expand(
            ANNOTATED_CODES, variant=RUNS.name(w), shapes=ANNOTATED[w.shapes]["teacher"]
        ),
        annotations=ANNOTATIONS,
        codes=lambda w: expand(ANNOTATED_CODES, variant=RUNS.name(w), shapes=w.shapes),
    output:
        curves=METRICS / "correspondence/{shapes}/{heads}.csv",
        by_shape=METRICS / "correspondence/{shapes}/by_shape/{heads}.csv",
        examples=TASKS / "matches_{heads}.npz",
    log:
        LOGS / "correspond/{heads}-{shapes}.log",
    conda:
        ENVIRONMENT
    resources:
        **FOR_HEADS,
    params:
        **stage(
            "unicode.keypoints.correspond:correspond_keypoints",
            RUNS.kinds,
            variant=RUNS.variant,
            seed=RUNS.seed,
            aligned=RUNS.is_aligned,
            title=lambda w: ANNOTATED[w.shapes]["title"],
            trained_on=lambda w: ANNOTATED[w.shapes]["trained_on"],
            rasters=RASTERS,
            settings=HEAD,
        ),
    shell:
        RUN_STAGE


CARRIED = rules.correspond.output
BHCP_CURVES = dict(published=f"{ROOT}/config/published_bhcp_curves.csv")
if KEYPOINTS := [name for name in CONFIG.correspondence.sets if name in ANNOTATED]:
    CONTENTS.show_heads(
        "Correspondence",
        "unicode.keypoints.results:correspondence_table",
        KEYPOINTS,
        curves=CARRIED.curves,
    )
    CONTENTS.show_heads(
        "Correspondence",
        "unicode.keypoints.results:keypoint_curves_figure",
        KEYPOINTS,
        BHCP_CURVES,
        curves=CARRIED.curves,
    )
    CONTENTS.show_heads(
        "Correspondence",
        "unicode.keypoints.results:keypoint_matches_figure",
        KEYPOINTS,
        examples=CARRIED.examples,
    )
    if RUNS.paper_heads:
        CONTENTS.show_heads(
            "Transfer",
            "unicode.keypoints.results:transfer_correspondence_table",
            KEYPOINTS,
            curves=CARRIED.curves,
        )
