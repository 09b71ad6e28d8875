from shapecode.matching.methods import matcher
from shapecode.support.plugins import module_path

MATCHES, MATCHING = METRICS / "matching", CONFIG.matching
OF_SET = dict(name=lambda w: w.set, dataset=lambda w: DATA.deformable[w.set], seed=SEED)
DISSECTED = {name: getattr(MATCHING, name) for name in ("drc", "drc_unlabelled", "ravac")}


rule generate_creatures:
    output:
        folder=directory(WORK / "creatures"),
    log:
        LOGS / "generate_creatures.log",
    conda:
        ENVIRONMENT
    params:
        **stage("drc.stages:generate_creatures", seed=SEED, settings=MATCHING.creatures),
    shell:
        RUN_STAGE


rule analyse:
    input:
        lambda w: (
            rules.generate_creatures.output
            if DATA.base_of(w).get("synthetic")
            else DATA.required(DATA.deformable[w.set])
        ),
    output:
        folder=directory(WORK / "analyses/{set}"),
        features=MATCHES / "{set}/features.csv",
        pairs=MATCHES / "{set}/pairs.csv",
        about=MATCHES / "{set}/about.json",
    log:
        LOGS / "analyse/{set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("drc.stages:analyse_set", DATA.layouts, settings=MATCHING.analysis, **OF_SET),
        files=lambda w: DATA.files_of(DATA.deformable[w.set]),
    shell:
        RUN_STAGE


rule recognise:
    input:
        features=lambda _: expand(rules.analyse.output.features, set=DATA.sets_at_hand()),
        pairs=lambda _: expand(rules.analyse.output.pairs, set=DATA.sets_at_hand()),
    output:
        labels=MATCHES / "pair_labels.csv",
        predictions=MATCHES / "label_predictions.csv",
        grid=MATCHES / "svm_grid.csv",
    log:
        LOGS / "recognise.log",
    conda:
        ENVIRONMENT
    params:
        **stage("drc.recognise:recognise_parts", settings=MATCHING.svm),
        shipped=content("matching/methods/drc/creature_features.json"),
    shell:
        RUN_STAGE


rule match:
    input:
        folder=rules.analyse.output.folder,
        pairs=lambda w: (
            rules.recognise.output.labels
            if matcher(w.method).labels
            else expand(rules.analyse.output.pairs, set=w.set)
        ),
    output:
        maps=WORK / "maps/{set}/{method}.npz",
    log:
        LOGS / "match/{set}/{method}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "drc.stages:match_pairs",
            lambda w: module_path("shapecode.matching.methods", matcher(w.method).module)
            + ":match",
            name=lambda w: w.set,
            module=lambda w: matcher(w.method).module,
            settings=lambda w: dict(MATCHING).get(w.method, {}),
        ),
    shell:
        RUN_STAGE


MAPS = expand(rules.match.output.maps, method=MATCHING.methods, allow_missing=True)


rule score:
    input:
        lambda w: list(DATA.external("maps", w.set).values()),
        maps=MAPS,
    output:
        scores=MATCHES / "{set}/scores.csv",
        curves=MATCHES / "{set}/curves.csv",
    log:
        LOGS / "score/{set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "drc.score:score_maps",
            DATA.layouts,
            external=lambda w: DATA.external("maps", w.set),
            **OF_SET,
        ),
        files=lambda w: folders_fingerprint(DATA.external("maps", w.set).values()),
    shell:
        RUN_STAGE


rule dissect:
    input:
        folders=lambda _: expand(rules.analyse.output.folder, set=DATA.dissected_sets()),
    output:
        scores=MATCHES / "dissection.csv",
    log:
        LOGS / "dissect.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "drc.dissect:dissect_drc",
            "datasets.deformable.layouts",
            seed=SEED,
            sets=lambda _: DATA.dissected_sets(),
            svm=MATCHING.svm,
            **DISSECTED,
        ),
    shell:
        RUN_STAGE


rule keep_examples:
    input:
        folder=rules.analyse.output.folder,
        maps=MAPS,
    output:
        examples=WORK / "examples/{set}.npz",
    log:
        LOGS / "keep_examples/{set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("drc.stages:keep_examples", DATA.layouts, **OF_SET),
    shell:
        RUN_STAGE


EXAMPLES, SCORES = dict(examples=rules.keep_examples.output.examples), dict(
    scores=rules.score.output.scores
)
LABELS, COMPARISON = dict(predictions=rules.recognise.output.predictions), showing(
    "whole", "distortion", "partial"
)
GALLERY = lambda row: "labels" in row["shows"] and len(row["shows"]) > 1
RECOGNITION = "DRC: recognition"
show_matching = CONTENTS.show_matching

show_matching(RECOGNITION, "drc.recognition_results:feature_points_figure", GALLERY, **EXAMPLES)
show_matching(
    RECOGNITION,
    "drc.recognition_results:signatures_figure",
    GALLERY,
    features=rules.analyse.output.features,
    **EXAMPLES,
)
show_matching(
    RECOGNITION,
    "drc.recognition_results:svm_grid_figure",
    lambda row: row.get("trains"),
    grid=rules.recognise.output.grid,
)
show_matching(RECOGNITION, "drc.recognition_results:labels_figure", GALLERY, **EXAMPLES, **LABELS)
show_matching(
    RECOGNITION, "drc.recognition_results:label_accuracy_table", showing("labels"), **LABELS
)
show_matching("Matching", "drc.tables:matching_error_table", showing("whole"), **SCORES)
show_matching("Matching", "drc.tables:distortion_table", showing("distortion"), **SCORES)
show_matching("Matching", "drc.tables:partial_error_table", showing("partial"), **SCORES)
show_matching(
    "Matching", "drc.figures:error_curves_figure", COMPARISON, curves=rules.score.output.curves
)
show_matching("Matching", "drc.figures:matches_figure", COMPARISON, **EXAMPLES)
if set(DISSECTED) <= set(MATCHING.methods) and {"scape", "tosca"} & set(DATA.deformable):
    show_matching(
        "Matching",
        "drc.tables:drc_dissected_table",
        lambda row: "dissected" in row["shows"] or "trains" in row,
        slow="dissection",
        dissection=rules.dissect.output.scores,
    )
show_matching("DRC: noise", "drc.figures:noise_error_figure", showing("noise"), **SCORES)
show_matching("DRC: noise", "drc.figures:noise_triplets_figure", showing("noise"), **EXAMPLES)
