# The longest chains of jobs start first, or one core idles while the last of them runs.
URGENCY = [
    ["segment", "correspond", "orient"],
    ["annotate", "register", "encode_annotated"],
    ["train", "turn"],
    ["generate", "catalogue", "rasterise", "merge", "find_copies", "split"],
    ["fetch_weights", "encode_shard", "merge_shards"],
]
for rank, names in enumerate(URGENCY, 1):
    for name in names:
        getattr(rules, name).rule.priority = rank


onstart:
    SESSION.start(DATA)


onsuccess:
    SESSION.succeed(DATA)


onerror:
    SESSION.end("failed")


SESSION.finish_parsing(onstart, onsuccess, onerror)
