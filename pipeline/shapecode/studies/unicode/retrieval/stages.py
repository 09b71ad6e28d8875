"""Each test shape searches the others."""

import re
import zipfile
from collections.abc import Iterator
from itertools import permutations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shapecode.metrics.retrieval import (
    Ranking,
    by_classifier,
    by_distance,
    score_lists,
    share_found_first,
    share_with_twin_first,
)
from shapecode.representations import having, representation
from shapecode.storage.codes import Codes, read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.types import Array, Json
from shapecode.training.heads import SHARED, Classifier, load_classifiers

QUERIES, RESULTS = 6, 7


def retrieve_shapes(
    codes: Path, classifier: list[Path], catalogue: Path, rasters: Path, lists: Path, scores: Path
) -> None:
    """Let every test shape query the test split, and score the lists as SHREC'17 does.

    `classifier` is empty if the shapes have no labels.
    """
    test, store = read_codes(codes).of_split("test"), RasterStore(rasters)
    lists.mkdir(parents=True, exist_ok=True)
    rows = pd.DataFrame(_identity_rows(test, store))
    # Nobody knows whether an unlabelled shape is relevant, so it is neither query nor result.
    if classifier and len((labelled := test.labelled()).ids):
        subclasses = read_rows(catalogue).set_index("id").subclass[labelled.ids].to_numpy(str)
        by_class = _class_rows(labelled, subclasses, load_classifiers(classifier[0])[0], lists)
        rows = pd.concat(by_class).merge(rows, how="left")
    write_rows(scores, rows.fillna(0))


def _identity_rows(test: Codes, store: RasterStore) -> Iterator[Json]:
    judges = [
        (store.read(name, store.rows_of(test.ids)), representation(name).are_twins)
        for name in having("are_twins", store.rasters)[:1]
    ]
    for query, gallery in product(test.means, repeat=2):
        nearest = by_distance(test.means[query], test.means[gallery], count=1)
        yield {"average": "micro", "ranking": "whole", "query": query, "gallery": gallery} | {
            "found_first": share_found_first(nearest, test.means[gallery]),
            "twin_first": share_with_twin_first(nearest, *judges[0]) if judges else 0,
        }


def _class_rows(
    test: Codes, subclasses: Array, heads: dict[str, Classifier], lists: Path
) -> Iterator[pd.DataFrame]:
    for query, gallery in product(test.means, repeat=2):
        nearest = by_distance(test.means[query], test.means[gallery])
        rankings = {"whole": nearest}
        if query == gallery:
            head = heads[SHARED if SHARED in heads else query]
            rankings["classifier"] = by_classifier(head.probabilities(test.means[query]))
            # F1 depends on a list's length, so both rankings get the same.
            rankings["distance"] = [
                (results[: len(like)], distances[: len(like)])
                for (results, distances), (like, _) in zip(
                    nearest, rankings["classifier"], strict=True
                )
            ]
            for name in ("classifier", "distance"):
                _write_lists(lists / f"{query}-by-{name}.zip", test.ids.tolist(), rankings[name])
        for name, ranking in rankings.items():
            means = score_lists((results for results, _ in ranking), test.labels, subclasses)
            about = {"ranking": name, "query": query, "gallery": gallery}
            yield means.rename_axis("average").reset_index().assign(**about)


def _write_lists(path: Path, ids: list[str], ranking: Ranking) -> None:
    """The contest's format: a file named after each query, with lines of an id and a distance."""
    names = [re.sub(r"[%/\\\s]", lambda found: f"%{ord(found[0]):02X}", name) for name in ids]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (results, distances) in zip(names, ranking, strict=True):
            pairs = zip(results.tolist(), distances.tolist(), strict=True)
            archive.writestr(
                f"test_normal/{name}", "".join(f"{names[i]} {d:.6g}\n" for i, d in pairs)
            )


def query_examples(
    codes: Path, rasters: Path, examples: Path, seed: int, representations: list[str]
) -> None:
    """A few random queries and their nearest test shapes in another representation."""
    test, store, names = (
        read_codes(codes).of_split("test"),
        RasterStore(rasters),
        representations,
    )
    queries = test.random_examples(QUERIES, seed + 1)
    arrays: dict[str, Any] = {"count": len(queries)}
    directions = list(permutations(names, 2)) or [(names[0], names[0])]
    for row, query in enumerate(queries):
        asked, searched = directions[row % len(directions)]
        results = by_distance(test.means[asked][[query]], test.means[searched])[0][0][:RESULTS]
        arrays |= {
            f"{row} names": [asked, searched],
            f"{row} query": store.read(asked, store.rows_of(test.ids[[query]]))[0],
            f"{row} results": store.read(searched, store.rows_of(test.ids[results])),
            f"{row} labels": test.labels[[query, *results]],
            f"{row} same": results == query,
        }
    np.savez_compressed(examples, **arrays)
