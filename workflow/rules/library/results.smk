def benchmark_codes(_):
    sets = [name for name in LIBRARY["sets"] if arrived(COLLECTIONS[name])]
    codes = expand(rules.merge_shards.output.codes, collection=sets, code=LIBRARY["codes"])
    return codes and dict(codes=codes)


BEST_CODES = expand(rules.merge_shards.output.codes, collection="shapes", code=BEST_CODE)
UNTRAINED = dict(untrained=expand(rules.score_classes.output.scores, code=LIBRARY["codes"]))
CONTENTS.add("Retrieval", "studies.library.ready_retrieval_table", benchmark_codes, target="tasks")
