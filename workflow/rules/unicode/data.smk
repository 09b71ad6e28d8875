SHARDS = range(COMPUTE["shards"])
# Not inputs: the last run's store is only a cache, and merging replaces it.
STORE, KEYS = RESULTS / "rasters.zarr", WORK / "raster_keys.csv"


rule generate:
    output:
        folder=directory(WORK / "generated"),
    log:
        LOGS / "generate.log",
    conda:
        ENVIRONMENT
    params:
        settings=as_json(seed=SEED, **SETTINGS["generated"]),
        code=code("unicode.data.generate"),
    shell:
        "python -m shapecode.unicode.data.generate --folder {output.folder:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule catalogue:
    input:
        lambda _: rules.generate.output.folder if GENERATED else required(DATASET),
    output:
        catalogue=WORK / "catalogue.csv",
    log:
        LOGS / "catalogue.log",
    conda:
        ENVIRONMENT
    params:
        settings=as_json(dataset=DATASET, keep_clutter=KEEP_CLUTTER, own=value_digest([list(map(str, one)) for one in OWN])),
        code=code("unicode.data.catalogue", f"datasets.{DATASET['layout']}"),
        files=own_fingerprint("meshes") if OWN else fingerprint(source_paths(DATASET)),
    shell:
        "python -m shapecode.unicode.data.catalogue --catalogue {output.catalogue:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule rasterise:
    input:
        catalogue=rules.catalogue.output.catalogue,
    output:
        part=temp(directory(WORK / "shards/{shard}-of-{shards}.zarr")),
        outcomes=temp(WORK / "shards/{shard}-of-{shards}.csv"),
    log:
        LOGS / "rasterise/{shard}-of-{shards}.log",
    conda:
        ENVIRONMENT
    params:
        earlier=[str(STORE), str(KEYS)],
        settings=as_json(rasters=RASTERS),
        code=code("unicode.data.rasterise", *RASTERISERS, *READERS),
    shell:
        "python -m shapecode.unicode.data.rasterise --catalogue {input.catalogue:q}"
        " --shard {wildcards.shard} --shards {wildcards.shards} --part {output.part:q}"
        " --earlier {params.earlier:q} --outcomes {output.outcomes:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule merge:
    input:
        parts=expand(rules.rasterise.output.part, shard=SHARDS, shards=len(SHARDS)),
        outcomes=expand(rules.rasterise.output.outcomes, shard=SHARDS, shards=len(SHARDS)),
    output:
        rasters=directory(STORE),
        file_keys=KEYS,
        rejected=METRICS / "rejected.csv",
    log:
        LOGS / "merge.log",
    conda:
        ENVIRONMENT
    params:
        # The shards are deleted once merged, so this rule carries their settings and code too.
        settings=as_json(rasters=RASTERS),
        code=code("unicode.data.merge", "unicode.data.rasterise", *RASTERISERS, *READERS),
    shell:
        "python -m shapecode.unicode.data.merge --parts {input.parts:q}"
        " --outcomes {input.outcomes:q} --rasters {output.rasters:q} --keys {output.file_keys:q}"
        " --rejected {output.rejected:q} --settings {params.settings:q} 2>&1 | tee {log:q}"


rule find_copies:
    input:
        catalogue=rules.catalogue.output.catalogue,
    output:
        copies=WORK / "copies.csv",
    log:
        LOGS / "find_copies.log",
    conda:
        ENVIRONMENT
    params:
        cache=str(WORK / "library/cache"),
        code=code("studies.library.find_copies"),
    shell:
        "python -m shapecode.studies.library.find_copies --catalogue {input.catalogue:q}"
        " --cache {params.cache:q} --copies {output.copies:q} 2>&1 | tee {log:q}"


rule split:
    input:
        catalogue=rules.catalogue.output.catalogue,
        rasters=rules.merge.output.rasters,
        rejected=rules.merge.output.rejected,
        copies=rules.find_copies.output if OWN else [],
    output:
        split=METRICS / "split.csv",
    log:
        LOGS / "split.log",
    conda:
        ENVIRONMENT
    params:
        settings=as_json(
            seed=SEED, needs_test_split=DATASET.get("unsorted", False), folded=FOLDED, **CLASSES
        ),
        code=code("unicode.data.split"),
    shell:
        "python -m shapecode.unicode.data.split --catalogue {input.catalogue:q}"
        " --rasters {input.rasters:q} --rejected {input.rejected:q} --split {output.split:q}"
        " --copies {input.copies:q}"
        " --settings {params.settings:q} 2>&1 | tee {log:q}"


rule turn:
    input:
        catalogue=rules.catalogue.output.catalogue,
        split=rules.split.output.split,
    output:
        turned=directory(WORK / "turned/{share}.zarr"),
    log:
        LOGS / "turn/{share}.log",
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: as_json(
            seed=SEED, share=float(w.share), rasters=RASTERS
        )(w),
        code=code("unicode.data.turn", *RASTERISERS, *READERS),
    shell:
        "python -m shapecode.unicode.data.turn --catalogue {input.catalogue:q}"
        " --split {input.split:q} --turned {output.turned:q} --settings {params.settings:q}"
        " 2>&1 | tee {log:q}"


REJECTED = dict(rejected=rules.merge.output.rejected, title=Text(DATASET["title"]))
FATES = dict(catalogue=rules.catalogue.output.catalogue, split=rules.split.output.split, **REJECTED)
CONTENTS.add("Data", "unicode.data.data_table", lambda _: arrived(DATASET) and FATES)
CONTENTS.add("Data", "unicode.data.bad_files_table", lambda _: arrived(DATASET) and REJECTED)
