TASK_SECTIONS = {
    "Retrieval": ["retrieval", "cross_retrieval"],
    "Segmentation": ["segmentation"],
    "Correspondence": ["correspondence", "keypoint_curves", "keypoint_matches"],
    "Transfer": ["transfer_classification", "transfer_segmentation", "transfer_correspondence"],
}
PAPER_OWNERS = [name for name in ("joint", "solo") if name in VARIANTS]


def task_results(tag):
    if not arrived(DATASET):
        return {}, {}
    retrieved = dict(scores=of_runs(rules.retrieve.output.scores, COMPARED, tag))
    tables = {"cross_retrieval": retrieved}
    figures = {"retrieval": dict(examples=rules.query.output.examples)}
    if LABELLED:
        transferred = dict(scores=of_runs(rules.transfer.output.scores, COMPARED, tag))
        tables |= {"retrieval": retrieved, "transfer_classification": transferred}
    ready = annotated_at_hand()
    if PARTS in ready:
        tables["segmentation"] = of_heads([PARTS], tag, scores=rules.segment.output.scores)
        figures["segmentation"] = of_heads([PARTS], tag, examples=rules.segment.output.examples)
    if sets := [name for name in SETTINGS["correspondence"]["sets"] if name in ready]:
        made = rules.correspond.output
        tables["correspondence"] = of_heads(sets, tag, curves=made.curves)
        published = dict(published=f"{workflow.basedir}/config/published_bhcp_curves.csv")
        figures["keypoint_curves"] = tables["correspondence"] | published
        figures["keypoint_matches"] = of_heads(sets, tag, examples=made.examples)
    for task in sorted({"segmentation", "correspondence"} & tables.keys()) if PAPER_OWNERS else ():
        tables[f"transfer_{task}"] = tables[task]
    return captioned(tables), captioned(figures)


def of_heads(sets, tag, **patterns):
    owners = [owner + tag for owner in (*PAPER_OWNERS, "local")]
    files = {key: expand(pattern, shapes=sets, owner=owners) for key, pattern in patterns.items()}
    return files | dict(abouts=expand(rules.annotate.output.about, shapes=sets))
