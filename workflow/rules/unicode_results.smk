PROVENANCE = rules.describe.output.provenance
PREDICTIONS = rules.classify.output.predictions
UNICODE_SECTIONS = {
    "Classification": ["classification", "ensembles", "confusion"],
    "The code": ["tsne", "translations", "interpolation", "reconstruction"],
    "Training": ["training_curves", "training"],
    "Data": ["data", "bad_files"],
}


def of_runs(pattern, variants, tag):
    return expand(pattern, variant=[variant + tag for variant in variants])


def unicode_results(tag):
    """What each module of shapecode.tables and shapecode.figures reads, by its parameters' names."""
    if not arrived(DATASET):
        return {}, {}
    summaries = of_runs(rules.train.output.summary, VARIANTS, tag)
    tables = {
        "reconstruction": dict(qualities=of_runs(rules.reconstruct.output.quality, COMPARED, tag)),
        "training": dict(summaries=summaries),
    }
    figures = {
        "tsne": dict(layouts=of_runs(rules.tsne.output.layout, COMPARED, tag)),
        "translations": dict(examples=rules.decode.output.examples),
        "interpolation": dict(examples=rules.decode.output.examples),
        "training_curves": dict(
            histories=of_runs(rules.train.output.history, VARIANTS, tag), summaries=summaries
        ),
    }
    if LABELLED:
        tables["classification"] = dict(predictions=of_runs(PREDICTIONS, VARIANTS, tag))
        figures["confusion"] = dict(predictions=of(LEAD, PREDICTIONS))
    if LABELLED and {"joint", "solo"} <= set(VARIANTS):
        tables["ensembles"] = dict(
            joint=of(f"joint{tag}", PREDICTIONS),
            ensembles=expand(rules.ensemble.output.predictions, tag=tag),
        )
    counts = {
        "data": dict(
            catalogue=rules.catalogue.output.catalogue,
            split=rules.split.output.split,
            rejected=rules.merge.output.rejected,
        ),
        "bad_files": dict(rejected=rules.merge.output.rejected),
    }
    return captioned(tables) | counts, captioned(figures)


def captioned(results):
    return {name: inputs | dict(provenance=PROVENANCE) for name, inputs in results.items()}
